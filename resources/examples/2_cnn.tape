# A small residual network classifies images.
precision("f32")

def filters(outputs, inputs):
    w = randn([outputs, inputs, 3, 3])
    return input(w * sqrt(2 / (9 * inputs)))

def residual(p, x):
    h = conv2d(x, p["first"], padding=1)
    h = relu(batch_norm(h))
    h = conv2d(h, p["second"], padding=1)
    return relu(x + h)

stem = filters(8, 1)
blocks = [{"first": filters(8, 8),
           "second": filters(8, 8)}
          for i in range(2)]
head = input(randn([8, 10]) * 0.1)

images = randn([4, 1, 16, 16])
h = relu(conv2d(images, stem, padding=1))
for p in blocks:
    h = max_pool2d(residual(p, h), 2)
logits = mean(h, axis=(2, 3)) @ head
labels = randint(10, [4])
loss = cross_entropy(logits, labels)
output(loss)

#: title CNN
#: panels source tensor tape
