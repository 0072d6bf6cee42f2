import math
import torch
from torch.nn import functional as F

B, T, C, n_head = 1, 3, 4, 2
x = torch.linspace(-1, 1, steps=B*T*C).reshape(B, T, C).requires_grad_()
w = torch.arange(C * 3 * C).double().cos().view(C, 3 * C)
w.requires_grad = True

q, k, v = (x @ w).split(C, dim=2)
q, k, v = (t.view(B, T, n_head, C // n_head).transpose(1, 2) for t in (q, k, v))
att = (q @ k.transpose(-2, -1)) * (1.0 / math.sqrt(k.size(-1)))
att = att.masked_fill(torch.tril(torch.ones(T, T)) == 0, float('-inf'))
y = (F.softmax(att, dim=-1) @ v).transpose(1, 2).contiguous().view(B, T, C)
loss = F.gelu(F.layer_norm(y, (C,)), approximate='tanh').pow(2).mean()
loss.backward()
