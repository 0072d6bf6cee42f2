# A derivative can be differentiated again.
def cube(x):
    return x ** 3

x = input(4.0)
first = grad(cube)(x)
second = grad(grad(cube))(x)
output(second, first)

#: title Second derivatives
#: panels source
#: note start: `grad(cube)` is a new function that computes the derivative of `cube`. It is made
#:   of ordinary operations, so it appears in the graph, and `grad` can be applied to it again.
#: note forward first: These operations computed the first derivative, $3x^2 = 48$.
#: ask value second: The second derivative is the derivative of $3x^2$. What is it at $x = 4$?
#: note forward second: The second derivative is $6x = 24$. Each use of `grad` is called a
#:   **pass**, and the graph marks the operations of each pass with its own $ε$. Two nested
#:   passes made this number.
#: note end: The backward pass that you have just watched differentiated `second` once more. So
#:   the gradient of $x$ is the third derivative, 6.
