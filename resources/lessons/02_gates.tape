# A sum shares, a product swaps, a maximum chooses.
# The numbers are those of Stanford's CS231n notes.
x = input(3.0)
y = input(-4.0)
z = input(2.0)
w = input(-1.0)
product = x * y
larger = max(z, w)
total = product + larger
f = 2 * total
output(f)

#: title Gates
#: panels source
#: note start: Each operation is a gate with its own habit of passing an adjoint back. Here are the
#:   three that you will meet most. Step forward until the backward pass begins.
#: note forward larger: The maximum lets z through. For now, w has no say in the result.
#: note seed: The backward pass begins, as always, with an adjoint of 1 at the result.
#: note backward f: Doubling a number doubles every change in it, so total gets 2.
#: note backward total: A sum hands its adjoint, unchanged, to both of its terms.
#: ask adjoint w: The maximum has the adjoint 2. How much of that reaches w?
#: note backward larger: A maximum sends everything to the winner. Nudging the loser changes nothing.
#: ask adjoint x: The product has the adjoint 2, x is 3 and y is −4. What does x get?
#: note end: A product swaps: each factor gets the adjoint times the other. Now drag w's number up
#:   past z, and see the route through the maximum switch.
