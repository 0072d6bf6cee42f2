# Why adjoints add up, and why the order of the walk matters.
a = input(1.0)
b = a + a
c = b + b
output(c)

#: title Fan-out and order
#: panels source
#: note start: Here a is used twice, and so is b. A nudge of a therefore has several routes to c, and
#:   the backward pass must miss none of them.
#: note seed: A value that is used twice moves the result in two ways. Both have to be counted.
#: ask adjoint b: Both terms of c are b. What is b's adjoint once both have reported?
#: note backward c: Each use sends back 1, and the two are added. That is why the line below says +=.
#: ask adjoint a: b passes its adjoint on to each of its two terms. What does a end up with?
#: note end: b waited until its adjoint was complete, and passed it on once. A program that recursed into
#:   each operand of c would visit b twice, pass the 2 on twice, and give a the wrong answer 8. Walking
#:   the forward order backwards visits each box just once.
