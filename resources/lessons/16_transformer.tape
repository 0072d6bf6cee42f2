# Trade time for memory on a real architecture.
precision("f32")
B, T, D, H, L, V = 8, 16, 32, 4, 4, 64

def weight(rows, columns):
    return input(randn([rows, columns]) * 0.02)

def heads(t):
    return transpose(reshape(t, [B, T, H, D // H]), [0, 2, 1, 3])

def attention(p, x):
    q, k, v = [heads(t) for t in split(x @ p["qkv"], 3, axis=-1)]
    scores = q @ transpose(k, [0, 1, 3, 2]) / sqrt(D // H)
    mixed = softmax(where(causal, scores, -inf)) @ v
    return reshape(transpose(mixed, [0, 2, 1, 3]), [B, T, D]) @ p["out"]

@checkpoint
def block(p, x):
    x = x + attention(p, layer_norm(x))
    return x + dropout(gelu(layer_norm(x) @ p["up"]), 0.1) @ p["down"]

def model(layers, x):
    for p in layers:
        x = block(p, x)
    return x

causal = tril(ones([T, T])) > 0
embedding = weight(V, D)
layers = [{"qkv": weight(D, 3 * D), "out": weight(D, D),
           "up": weight(D, 4 * D), "down": weight(4 * D, D)} for i in range(L)]
head = weight(D, V)
tokens = randint(V, [B, T])
x = model(layers, embedding[tokens])
logits = layer_norm(x) @ head
targets = randint(V, [B, T])
loss = cross_entropy(logits, targets)
output(loss)

#: title Checkpointing a transformer
#: strategy auto
#: panels source checkpointing
#: switch redrawn-mask
#: note start: A transformer of four blocks. The strategy auto looks for the least recomputation that fits
#:   a memory budget. Drag the budget, and watch the memory curve sink as the extra work grows.
#: ask value loss: Untrained, the model can only guess among 64 tokens. What loss do you expect? A formula
#:   will do.
#: note forward loss: About log(64). Now choose the strategy manual, which follows the @checkpoint in the
#:   text: it keeps each block's input, and replays one block at a time.
#: note seed: In the source, move @checkpoint from block to model. The peak is as high as with no
#:   checkpoint at all, because the one replay stores everything again.
#: note end: A replay must draw the same dropout mask as the first run. Under manual, press Switch On,
#:   above the graph: the loss stays the same, nothing complains, and the gradients are wrong. Check
#:   (Ctrl+K) catches it.
