import torch
import torch.nn.functional as F
from torch.utils.checkpoint import checkpoint

def features(img: torch.Tensor) -> torch.Tensor:
    """Convolve, pad and pool."""
    h = F.relu(F.conv2d(img, kernel, stride=1, padding="same"))
    return F.max_pool2d(F.pad(h, (1, 1, 0, 2)), kernel_size=2)

kernel = torch.arange(8.).sin().reshape(2, 1, 2, 2).clone().detach().requires_grad_(True)
img = torch.arange(32.).cos().reshape(2, 1, 4, 4)
maps = checkpoint(features, img, use_reentrant=False)
logits = torch.flatten(maps, start_dim=1)
labels = torch.tensor([3, 10])
picked = -F.log_softmax(logits, dim=1)[torch.arange(2), labels].mean()
loss = picked + F.cross_entropy(maps, torch.ones(2, 3, 3, dtype=torch.long))

if __name__ == "__main__":
    loss.backward()
# output loss: 2.84947321851
# gradient kernel: -0.492241138652 -0.448282851564 0.220864597022 0.0831855866746 0.108992445754 0.240386777845 -0.289927179926 -0.174209396953
