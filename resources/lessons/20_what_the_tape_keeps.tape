# The backward pass needs some old values.
x = randn([8, 4], seed=1)
W1 = input(randn([4, 16], seed=2) * 0.5)
b = input(zeros([16]))
W2 = input(randn([16, 2], seed=3) * 0.5)
z1 = x @ W1
a = z1 + b
h = relu(a)
z2 = h @ W2
p = tanh(z2)
L = mean(p)
output(L)

#: title What the tape stores
#: panels tape source
#: note start: Many backward steps need a value from the forward pass. Those values are
#:   **stored** in memory, on the **tape**. All other values are **freed** as soon as possible.
#:   At each step, think about what its backward rule needs.
#: note forward a: Addition passes its gradient on unchanged, so its rule needs no stored value.
#: note forward h: The rule of `relu` must know which elements were positive. It can read that
#:   from its own result.
#: note forward z2: In a product, the gradient of each factor is computed from the other factor.
#: note forward p: The derivative of $p = \tanh z_2$ is $1 - p^2$, so this rule also needs only
#:   its own result.
#: ask stored: The forward pass is over. The inputs are always kept. Which other values must be
#:   stored?
#: note seed: Only $h$ and $p$ are stored. The other results have already been freed.
#: note backward p: No later step needs $p$, so it is freed. The tape empties as the backward
#:   pass goes on.
#: note end: In a deep network, the stored values can fill most of the memory. The next lessons
#:   show how to store fewer of them.
