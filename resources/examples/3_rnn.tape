# The gradient vanishes along a long sequence.
# With a gain of 3, it explodes instead.
gain = 0.6
W = input(randn([16, 16]) * gain / 4)
U = input(randn([4, 16]) * 0.5)
sequence = randn([30, 8, 4])

h = zeros([8, 16])
for x in sequence:
    h = tanh(h @ W + x @ U)
loss = mean(h ** 2)
output(loss)

#: title RNN
#: panels source flow
