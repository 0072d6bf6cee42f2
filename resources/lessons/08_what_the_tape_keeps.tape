# The backward pass needs some forward values, and not others.
x = randn([8, 4], seed=1)
W1 = input(randn([4, 16], seed=2) * 0.5)
b1 = input(zeros([16]))
W2 = input(randn([16, 2], seed=3) * 0.5)
z1 = x @ W1
a1 = z1 + b1
h = relu(a1)
z2 = h @ W2
p = tanh(z2)
loss = mean(p)
output(loss)

#: title What the tape keeps
#: panels tape
#: note start: Backward steps read values from the forward pass. Those are stored on the tape, and all
#:   the others can be freed at once. As you step, think about what each rule will need.
#: note forward a1: A sum passes its adjoint on unchanged. It needs to remember nothing.
#: note forward h: relu must know where it let numbers through, and its own result tells it that.
#: note forward z2: The gradient of one factor is made from the other factor.
#: note forward p: The slope of tanh is 1 − tanh², so it too can work from its result.
#: ask stored: The forward pass is over. Which values are still on the tape?
#: note seed: Only h and p. The inputs are there anyway, and the rest has already been freed.
#: note backward p: p has served its one reader, and is freed. The tape empties as we walk back.
#: note end: In a deep network these stored values fill most of the memory. Lessons 14 to 16 are about
#:   keeping fewer of them.
