# A derivative is a graph too, so it can be differentiated again.
x = input(2.0)
first = grad(tanh)(x)
second = grad(grad(tanh))(x)

# A Hessian times a vector, in two ways.
def f(u):
    return log(u[0]) + u[0] * u[1] - sin(u[1])

w = input([2.0, 5.0])
v = array([1.0, 0.0])
by_jvp = jvp(grad(f), (w,), (v,))[1]

def along_v(u):
    return grad(f)(u) @ v

by_grad = grad(along_v)(w)

# Here the outer pass also nudges the inner pass's tangent.
def push(t, dt):
    return jvp(tanh, (t,), (dt,))[1]

chain = jvp(push, (x, 1.0), (1.0, 1.0))[1]
output(second, first, by_jvp, by_grad, chain)

#: title Higher order
#: panels source keys
#: note start: grad turns a function into another function, made of ordinary operations. So grad works on
#:   its own results. Each use of it is a pass, with a mark of its own: ε₁, ε₂, and so on.
#: note forward first: The slope of tanh is 1 − tanh², and these boxes work out just that.
#: ask value second: The slope of 1 − tanh² is −2 tanh (1 − tanh²), and tanh(2) is 0.964. What is the
#:   second derivative?
#: note forward second: Two more passes, ε₂ and ε₃, nudged the same x. In Keys they are siblings:
#:   side by side under x.
#: note forward by_jvp: Nudging the gradient along v gives the Hessian times v, without the Hessian.
#: note forward by_grad: Reverse mode twice gives the same (−0.25, 1).
#: note forward chain: This outer pass nudged a tangent too. Its key hangs below that tangent's: a chain.
#: note end: The walk that you have just taken was one more pass, over the second derivative. So the
#:   adjoint of x is the third: 0.2527.
