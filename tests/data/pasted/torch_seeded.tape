import torch

x = torch.ones(3, requires_grad=True)
y = x * 2
while y.detach().norm() < 50:
    y = y * x.exp()
loss = torch.cat([y, x.flatten().unsqueeze(0).squeeze()], dim=0)
loss.backward(torch.tensor([0.1, 1.0, 0.0001, 1.0, 2.0, 3.0]))
# output loss: 40.1710738464 40.1710738464 40.1710738464 1 1 1
# gradient x: 17.0684295386 162.684295386 3.01606842954
