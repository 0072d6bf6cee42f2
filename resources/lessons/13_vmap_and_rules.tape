# Write it for one example, and run it for a batch.
def loss(w, x, y):
    return (w @ x - y) ** 2

w = input([1.0, -1.0])
xs = array([[1.0, 0.0], [0.0, 1.0], [2.0, 1.0]])
ys = array([0.0, 1.0, 3.0])
each = vmap(grad(loss), in_axes=(None, 0, 0))(w, xs, ys)

# The slope of this body is 2, but its rule says 3.
def double(t):
    return 2 * t

def rule(t, y, adjoint):
    return 3 * adjoint

double = custom_function(double).with_vjp(rule)
t = input([1.0, 2.0, 3.0])
slopes = vmap(grad(double))(t)
doubled = vmap(double)(t)
output(doubled, slopes, each)

#: title vmap and rules
#: panels source tensor
#: note start: loss is written for one example. vmap gives every operation in it one more axis, the batch
#:   axis, with no loop. Follow that axis through the shapes: it is marked ᵇ.
#: note forward each: Three rows: a gradient for each example. Ordinary training sees only their sum.
#: note forward slopes: The body of double has the slope 2, but its rule says 3, and a rule always wins.
#:   Here grad came first, and vmap second.
#: ask adjoint t: Now the other order: vmap came first, and we are differentiating its result. What does t get?
#: note end: 3 again. Had vmap batched the body and forgotten the rule, this would silently be 2.
