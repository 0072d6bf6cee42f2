# The loss is fine, and yet the gradient is not a number.
x = input([-9.0, 0.0, 16.0])
positive = x > 0
root = sqrt(x)
line = 3 * x
chosen = where(positive, root, line)
f = sum(chosen)
output(f)

#: title Finite loss, NaN gradient
#: panels source tensor
#: note start: We want the square root where x is positive, and 3x elsewhere. It looks safe, and it is
#:   one of the commonest bugs there are.
#: note forward root: where does not skip anything: both branches are computed in full. The root of −9
#:   is NaN, "not a number".
#: note forward f: That NaN was not chosen, so f is a healthy −23.
#: ask adjoint root: The first root was not chosen. What adjoint does it get?
#: note backward chosen: What was not chosen gets 0. That ought to be the end of it.
#: note backward root: But 0 is now multiplied by the root's slope, which is NaN at −9 and infinite at 0.
#:   Either way the product is NaN, and it spoils every sum that it enters.
#: note end: The banner takes you back to where the NaN was born. To mend it, guard the input: write
#:   root = sqrt(where(positive, x, 1.0)), and the gradient becomes (3, 3, 0.125).
