import torch
import torch.nn.functional as F

torch.manual_seed(0)
device = "cpu"
X = torch.tensor([[1., 2.], [3., 4.], [5., 7.]], device=device)
y = torch.tensor([1, 0, 2], dtype=torch.float64).view(-1, 1)
W = torch.full((1, 2), 0.5, requires_grad=True)
b = torch.zeros(1, requires_grad=True)

pred = F.linear(X, W, b)
loss = F.mse_loss(pred, y, reduction='sum') / X.size(0) + 0.1 * W.norm()
loss.backward()
print(loss.item(), W.grad, b.grad, sep="\n")
# output loss: 9.57071067812
# gradient W: 20.7373773448 28.7373773448
# gradient b: 5.33333333333
