# The same rules, for whole arrays at once.
x = input([1.0, 2.0])
W = input([[0.5, 0.0],
           [0.5, 0.5],
           [-0.5, 1.5]])
b = input(0.5)
scores = W @ x
logits = scores + b
right = array(2)
loss = cross_entropy(logits, right)
output(loss)

#: title Tensors
#: panels source tensor why
#: note start: A box can hold a whole array, called a tensor. Its adjoint has the same shape: one slope
#:   for each element. Click a box to look inside.
#: note forward scores: A matrix product: each score is one row of W times x, added up.
#: note forward logits: The single number b is added to all three scores. This is broadcasting.
#: note forward loss: The logits (1, 2, 3) stand for the chances (0.09, 0.24, 0.67). The last class is
#:   the right one, and the loss is −log of its chance.
#: note backward loss: The adjoint is each chance, less 1 for the right class: (0.09, 0.24, −0.33).
#: ask adjoint b: b was used three times, once for each logit. What is its adjoint?
#: note backward logits: A broadcast comes back as a sum. Here that is 0, but for rounding in
#:   the sixteenth decimal: raising all logits alike changes no chance.
#: note end: Click x, and open the Why tab: each element of its gradient unfolds into the three products that
#:   made it, one for each row of W.
