# The gradient tells it where to look.
# One query, with no scaling of scores.
q = input([1.0, 2.0])
K = input([[1.0, 0.0],
           [0.0, 1.0],
           [1.0, 1.0]])
V = input([[3.0, 1.0],
           [0.0, 2.0],
           [1.0, 0.0]])
s = K @ q
a = softmax(s)
y = a @ V
L = sum(y)
output(L)

#: title Attention
#: panels source
#: note start: **Attention** computes a weighted average of the rows of $V$. A row gets a large
#:   weight if its row in $K$ matches the query $q$. We already know the gradient of each
#:   operation here.
#: note forward s: Each score is a row of $K$ times $q$. The last row matches best.
#: note forward a: Softmax turns the scores into the weights $a = (0.09, 0.24, 0.67)$.
#: note forward y: The result mixes the rows of $V$ with those weights.
#: ask adjoint a: The weight $a_0$ multiplies the row $(3, 1)$, and $∂L/∂y = (1, 1)$. What is
#:   $∂L/∂a_0$?
#: note backward y: Each row of $V$ gets the gradient times its weight, so a row that is ignored
#:   learns little. The weights get $(4, 2, 1)$: the first row would raise the loss most.
#: note backward a: The weights add up to 1, so they compete. Softmax compares each gradient
#:   with the weighted average, 1.51. Only the last is below it, so only the last score gets a
#:   negative gradient.
#: note end: The scores pass their gradients on to $q$ and $K$. Gradient descent would raise the
#:   last score and lower the others. So attention learns to look at the rows that make the loss
#:   smaller.
