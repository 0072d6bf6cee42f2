# Cheap values can be thrown away, and made again.
# Balanced is the checkpointing strategy of the Burn framework.
a = input(randn([3, 3], seed=1))
b = input(randn([3, 3], seed=2))
c = input(randn([3, 3], seed=3))
m = a @ b
s = m + c
p = sin(s)
q = p * m
y = q @ c
loss = sum(y)
output(loss)

#: title Balanced against None
#: strategy balanced
#: panels tape
#: note start: The backward pass will read m, s, p and q. The strategy None stores all four. Balanced
#:   stores what is dear to compute, and computes the cheap ones again when they are needed.
#: note forward m: A matrix product does much work for each number that it gives. It is dear.
#: note forward p: Sums, sines and elementwise products do little work for each number. They are cheap.
#: ask recomputed: Which values will be computed a second time?
#: note seed: Under Balanced, only m is on the tape now. Watch for the steps marked ↻.
#: note recompute s: The next backward step needs q, which needs p, which needs s. So s comes first.
#: note recompute q: All three are back, and stay until their last reader is done.
#: note end: Switch Strategy between None and Balanced. The gradients are the same to the last bit, and
#:   less is held between the passes. But compare the peaks: holding less is not always needing less.
