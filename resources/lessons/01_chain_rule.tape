# One sum, one product, and how the slopes find their way back.
# The numbers are those of Stanford's CS231n notes.
x = input(-2.0)
y = input(5.0)
z = input(-4.0)
q = x + y
f = q * z
output(f)

#: title The chain rule
#: panels source
#: note start: This picture is the formula f = (x + y) × z. We want to know how f responds when x, y
#:   or z is nudged. Press → to take a step, and ← to take it back. A ? hides a number that you
#:   will be asked for.
#: note forward q: First we simply compute, from left to right. This is the forward pass.
#: ask value f: q is 3 and z is −4. What is f?
#: note forward f: That is the result. Now we walk back, and ask of each box: if it grew a little, how
#:   many times as much would f grow? That number is the box's adjoint.
#: note seed: f grows exactly as much as f does, so its adjoint is 1. Everything follows from this.
#: ask adjoint q: f = q × z, and z is −4. If q grows by 1, how much does f change?
#: note backward f: In a product, each factor's slope is the other factor. So q gets −4, and z gets 3.
#: ask adjoint x: q = x + y, and f changes −4 times as fast as q. What is the adjoint of x?
#: note end: Slopes multiply along the way: that is the chain rule. One walk back gave the whole
#:   gradient, (−4, −4, 3). Drag an input's number, and watch the others follow.
