#: tapewalk 1
#: title Every line, in reverse mode
#: panels source tape
def layer(h):
    w = input(randn([2]))
    return tanh(w * h)
ws = [input(randn([2])) for i in range(2)]
b = input(100.0)
n = input(rand([2]), name="the noise")
h = layer(layer(ws[0] * ws[1] + n))
loss = (sum(sin(h) * h) + b - 3) ** 2
output(h=h, loss=loss)
#: strategy auto
#: budget 100%
#: output loss
#: keep h
#: drop loss:sin
#: input ws.1: [1.271635724807455, 0.6141821375962726]
#: input b: 0.4329517682849023
#: input "the noise": [0.5, -2.5e-07]
#: break forward h
#: break recompute loss:sin
#: break backward loss
#: break free loss:mul
#: break write "the noise"
#: break nan
#: break inf
#: break above 1000000
#: break below 1e-09
#: note start: First: the inputs.
#: note forward h: This note goes on
#:   in a second line.
#: note recompute loss:sin: Again.
#: note seed: ∂loss/∂loss = 1.
#: note backward loss: Back.
#: note end: Done.
#: ask value h: What is h?
#: ask adjoint b: What is the adjoint of b?
#: ask stored: Which values are stored?
#: ask recomputed: Which values are recomputed?
#: switch shared-pass
#: switch redrawn-mask
