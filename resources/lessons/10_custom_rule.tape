# When you know the derivative better than the chain rule does.
precision("f32")

def smooth(x):
    e = exp(x)
    return log(1 + e)

def rule(x, y, adjoint):
    return adjoint * sigmoid(x)

# smooth = custom_function(smooth).with_vjp(rule)

x = input(100.0)
y = smooth(x)
output(y)

#: title A custom rule
#: panels source check
#: note start: log(1 + eˣ) is a smooth ramp. Far to the right it is nearly x, so at 100 its slope should
#:   be 1. We compute in single precision, as most networks do.
#: ask value y: Single precision ends at about 3e38, and e¹⁰⁰ is 3e43. What comes out for y? You may
#:   answer inf or nan.
#: note forward y: eˣ overflowed to infinity, and the logarithm cannot bring it back.
#: note end: Step by step, the chain rule gets 0 × inf, which is NaN. On paper the slope is just
#:   sigmoid(x). Delete the # before "smooth =" to say so, and the gradient is 1, though y still
#:   overflows. Then set x to 3 and run Check: try it with a wrong rule, too.
