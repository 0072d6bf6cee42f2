# Causal self-attention with several heads, predicting the next token.
precision("f32")
batch, length, width, heads, depth, vocabulary = 2, 8, 16, 2, 2, 32

def weight(rows, columns):
    return input(randn([rows, columns]) / sqrt(rows))

def by_head(t):
    return t.reshape(batch, length, heads, -1).transpose([0, 2, 1, 3])

def attention(p, x):
    q, k, v = by_head(x @ p["q"]), by_head(x @ p["k"]), by_head(x @ p["v"])
    scores = q @ k.mT / sqrt(width // heads)
    weights = softmax(where(earlier, scores, -inf))
    return (weights @ v).transpose([0, 2, 1, 3]).reshape(x.shape) @ p["out"]

def block(p, x):
    x = x + attention(p, layer_norm(x))
    return x + gelu(layer_norm(x) @ p["up"]) @ p["down"]

def block_weights():
    p = {name: weight(width, width) for name in ["q", "k", "v", "out"]}
    p["up"], p["down"] = weight(width, 4 * width), weight(4 * width, width)
    return p

earlier = tril(ones([length, length])) > 0
embedding, positions = weight(vocabulary, width), weight(length, width)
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
