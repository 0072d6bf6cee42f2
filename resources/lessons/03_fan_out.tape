# A value used twice gets two gradients.
x = input(3.0)
u = 2 * x
v = x ** 2
f = u + v
output(f)

#: title Gradients add up
#: panels source
#: note start: Here $x$ is used twice, so a change in $x$ reaches $f$ along two paths: through
#:   $u$ and through $v$. The backward pass must count both.
#: note backward f: The addition passes the gradient 1 to both $u$ and $v$.
#: note backward v: The path through $v = x^2$ contributes $2x = 6$. The gradient of $x$ is not
#:   complete yet.
#: ask adjoint x: The other path goes through $u = 2x$. What is $∂f/∂x$ when both paths are
#:   counted?
#: note end: The contributions of all paths are **added**: $6 + 2 = 8$. That is why each
#:   backward step uses `+=`. PyTorch also adds into `x.grad`, so a training loop must call
#:   `zero_grad()` to clear it.
