import torch
x = torch.tensor([[1.0, 5.0, 5.0], [4.0, -2.0, 0.5]], requires_grad=True)
top, where = x.max(dim=1)
z = (x - x.mean(0, keepdim=True)) / (x.std(dim=1, keepdim=True) + 1e-3)
loss = (top * (where + 1)).sum() + z.clamp(min=0).var() + torch.min(x, 0).values.sum()
loss = loss + x.transpose(0, 1)[2].sum() + torch.max(x[0], x[1]).sum()
loss.backward()
# output loss: 33.4009027404
# gradient x: 1.2003852143 2.98786508536 1.94103065395 1.99999437996 0.911942687452 1.95878197898
