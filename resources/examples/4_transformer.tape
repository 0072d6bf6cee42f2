# A small transformer predicts the next token.
precision("f32")
batch, length, vocabulary = 2, 8, 32
width, heads, depth = 16, 2, 2

def weight(m, n):
    return input(randn([m, n]) / sqrt(m))

def by_head(t):
    t = t.reshape(batch, length, heads, -1)
    return t.transpose([0, 2, 1, 3])

def attention(p, x):
    q = by_head(x @ p["q"])
    k = by_head(x @ p["k"])
    v = by_head(x @ p["v"])
    scores = q @ k.mT / sqrt(width // heads)
    masked = where(earlier, scores, -inf)
    weights = softmax(masked)
    y = (weights @ v).transpose([0, 2, 1, 3])
    return y.reshape(x.shape) @ p["out"]

def block(p, x):
    x = x + attention(p, layer_norm(x))
    h = gelu(layer_norm(x) @ p["up"])
    return x + h @ p["down"]

def block_weights():
    p = {name: weight(width, width)
         for name in ["q", "k", "v", "out"]}
    p["up"] = weight(width, 4 * width)
    p["down"] = weight(4 * width, width)
    return p

earlier = tril(ones([length, length])) > 0
embedding = weight(vocabulary, width)
positions = weight(length, width)
blocks = [block_weights() for i in range(depth)]

tokens = randint(vocabulary, [batch, length + 1])
x = embedding[tokens[:, :-1]] + positions
for p in blocks:
    x = block(p, x)
logits = layer_norm(x) @ embedding.T
loss = cross_entropy(logits, tokens[:, 1:])
output(loss)

#: title Transformer
#: panels source tensor tape
