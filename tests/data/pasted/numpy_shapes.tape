import numpy as np
a = np.arange(24.0).reshape(2, 3, 4)
first, rest = np.split(a, [1], axis=2)
b = a[0, :, [1, 3]] + a.max(1)[:, :3] + a.transpose(2, 1, 0)[0].T
c = np.pad(b, 1)[(0, 1, 2), ::2].std(ddof=1) * a.size
mask = (rest > 5) & ~(rest > 20)
result = np.where(mask, rest, np.pi).sum(axis=(0, 2)) + c + np.e * first.var()
# output result: 541.551931227 560.26874592 529.551931227
