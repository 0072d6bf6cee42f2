"""What the tests of recordings share."""

import json
import zipfile

import numpy as np


def manifest_of(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("recording.json"))


def array_of(entry):
    return np.array([float(x) for x in entry["data"]]).reshape(entry["shape"])


def assert_gradients(report, tensors, tolerance=1e-4):
    """`tensors` maps names to tensors, whose .grad must be what the report gives."""
    for name, tensor in tensors.items():
        expected = np.zeros(tensor.shape) if tensor.grad is None else tensor.grad.double().numpy()
        found = array_of(report["gradients"][name])
        np.testing.assert_allclose(found, expected, rtol=tolerance, atol=tolerance, err_msg=name)


def assert_native(report):
    assert report["recording"]["agrees"]
    assert report["recording"]["opaque_ops"] == []
