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
