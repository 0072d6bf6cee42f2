# Convolutions, a residual connection and pooling, on small images.
precision("f32")

def filters(outputs, inputs):
    return input(randn([outputs, inputs, 3, 3]) * sqrt(2 / (9 * inputs)))

def residual(p, x):
    inner = relu(batch_norm(conv2d(x, p["first"], padding=1)))
    return relu(x + conv2d(inner, p["second"], padding=1))

stem = filters(8, 1)
blocks = [{"first": filters(8, 8), "second": filters(8, 8)} for i in range(2)]
head = input(randn([8, 10]) * 0.1)

images = randn([4, 1, 16, 16])
h = relu(conv2d(images, stem, padding=1))
for p in blocks:
    h = max_pool2d(residual(p, h), 2)
logits = mean(h, axis=(2, 3)) @ head
loss = cross_entropy(logits, randint(10, [4]))
output(loss)

#: title CNN
#: panels source tensor tape
