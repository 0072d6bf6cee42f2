import numpy as np
import matplotlib.pyplot as plt

X = np.array([[1, 2], [3, -1], [0, 1]], dtype=float)
W = np.linspace(-1, 1, 6).reshape(2, 3)
y = [0, 2, 1]
scores = X.dot(W)
scores -= np.max(scores, axis=1, keepdims=True)
probs = np.exp(scores) / np.sum(np.exp(scores), 1)[:, np.newaxis]
result = -np.log(probs[range(len(y)), y]).mean() + 0.5 * np.linalg.norm(W) ** 2
plt.plot(probs)
# output result: 2.86114890087
