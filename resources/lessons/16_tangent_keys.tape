# How nested derivatives are kept apart.
x = input(2.0)
dx = array(1.0)

def slope(x, dx):
    return jvp(tanh, (x,), (dx,))[1]

first, second = jvp(
    slope, (x, dx), (1.0, 0.0))
output(second, first)

#: title Tangent keys
#: panels source keys
#: note start: Here one `jvp` runs inside another, and both differentiate with respect to $x$.
#:   Each pass adds its own tiny change to $x$, called a **perturbation** and written $ε_1$ or
#:   $ε_2$.
#: note forward first: The inner pass gave the first derivative of $\tanh$, 0.071. A **key**
#:   names each tangent by its input and its pass: `T(x, 1)` is the tangent of $x$ in pass 1.
#: ask value second: The second derivative of $\tanh x$ is $-2 \tanh x$ times the first, and
#:   $\tanh 2 = 0.964$. What is it?
#: note forward second: The outer pass also differentiates the inner pass's tangent. The key of
#:   that result is `T(T(x, 1), 2)`: a **chain** of two passes.
#: note end: The Keys panel draws each pass as an arrow. One arrow leads to a first derivative.
#:   A chain of two leads to the second derivative, −0.136, which is the coefficient of
#:   $ε_1 ε_2$.
