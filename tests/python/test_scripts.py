"""Runs exported scripts on PyTorch and JAX, and compares what they print with Tapewalk's numbers.

engine/graph_text_test.cpp checks that the files of data/scripts hold every op between them.
"""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest

FILES = sorted((Path(__file__).parents[1] / "data" / "scripts").glob("*.tape"))


def numbers(entry):
    return np.array([float(x) for x in entry["data"]]).reshape(entry["shape"])


@pytest.mark.parametrize("framework", ["torch", "jax"])
@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_a_script_prints_what_tapewalk_does(file, framework, tapewalk, tmp_path, capsys):
    expected = json.loads(tapewalk("run", file, "--json"))
    script = tmp_path / "script.py"
    tapewalk("export", file, "-o", script, "--for", framework)
    # In this process, since importing a framework takes longer than running a script.
    runpy.run_path(str(script), run_name="__main__")
    found = json.loads(capsys.readouterr().out)

    tolerance = 1e-5 if 'precision("f32")' in file.read_text() else 1e-9
    differences = []
    for part in "outputs", "gradients":
        assert found[part].keys() == expected[part].keys()
        for name, entry in expected[part].items():
            ours, theirs = numbers(entry), numbers(found[part][name])
            assert theirs.shape == ours.shape, name
            close = np.isclose(theirs, ours, rtol=tolerance, atol=tolerance, equal_nan=True)
            for at in map(tuple, np.argwhere(~close).tolist()):
                differences.append(f"{part}: {name} at {at} is {theirs[at]}, not {ours[at]}")
    assert not differences, "\n".join(differences)
