"""python -m tapewalk, and the package as it is installed."""

import json
import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from recordings import array_of, assert_gradients, assert_native, manifest_of
from tapewalk.__main__ import main

TRAINING = """
import sys
import torch
from torch import nn

torch.manual_seed(0)
source = nn.Linear(2, 3)
model = nn.Sequential(nn.Linear(3, 8), nn.BatchNorm1d(8), nn.Dropout(), nn.Linear(8, 1))
optimiser = torch.optim.SGD([*source.parameters(), *model.parameters()], lr=0.1)
state = torch.zeros(6, 3)
for step in range(1, int(sys.argv[1]) + 1):
    state = state.detach() / 2 + source(torch.randn(6, 2))
    prediction = model(state)
    loss = (prediction.square().mean() + (100 if step < 7 else -100)).sqrt()
    optimiser.zero_grad()
    loss.backward()
    print("pass", step)
    if step < int(sys.argv[1]):
        optimiser.step()
        source.bias.data -= 0.01
"""


@pytest.fixture
def script(tmp_path):
    def write(text):
        (tmp_path / "train.py").write_text(text)
        return str(tmp_path / "train.py")

    return write


@pytest.fixture
def output(tmp_path):
    return str(tmp_path / "out.tapez")


def run_plainly(path, passes, monkeypatch):
    monkeypatch.setattr(sys, "argv", [path, str(passes)])
    return runpy.run_path(path, run_name="__main__")


@pytest.mark.parametrize("number", [1, 2, 5])
def test_records_the_nth_pass_and_stops_after_the_next(
    number, script, output, tapewalk, capsys, monkeypatch
):
    path = script(TRAINING)
    assert main(["-o", output, "--backward", str(number), path, "6"]) == 0
    assert capsys.readouterr().out.splitlines()[-1] == f"pass {number}"
    assert [e["kind"] for e in manifest_of(output)["events"]] == ["backward", "step", "backward"]
    report = json.loads(tapewalk("run", output, "--json"))
    assert_native(report)
    variables = run_plainly(path, number, monkeypatch)
    expected = {
        f"{model}.{name}": parameter
        for model in ("source", "model")
        for name, parameter in variables[model].named_parameters()
    }
    assert set(report["gradients"]) == set(expected)
    assert_gradients(report, expected, tolerance=1e-5)


def test_waits_for_the_first_pass_that_is_not_finite(script, output, tapewalk, capsys, monkeypatch):
    path = script(TRAINING)
    assert main(["-o", output, "--until-nan", path, "20"]) == 0
    assert capsys.readouterr().out.splitlines() == [f"pass {n}" for n in range(1, 7)]
    manifest = manifest_of(output)
    assert manifest["pass"] == 7 and "notices" not in manifest
    report = json.loads(tapewalk("run", output, "--json"))
    assert_native(report)
    assert np.isnan(array_of(report["outputs"]["loss"]))
    # The dropout mask and the data are those of that pass.
    names = [[name for _, name in value.get("variables", ())] for value in manifest["values"]]
    norm = manifest["values"][names.index(["prediction"])]["sample"][0]
    assert norm == pytest.approx(run_plainly(path, 7, monkeypatch)["prediction"].norm().item())


def test_follows_a_sample_that_was_made_before_the_previous_pass(script, output, tapewalk):
    path = script("""
import torch
g, d = torch.ones(2, requires_grad=True), torch.ones(2, requires_grad=True)
for _ in range(5):
    fake = g.sin()
    (fake.detach() * d).sum().backward()
    with torch.no_grad():
        d -= 0.25
    (fake * d).sum().backward()
""")
    assert main(["-o", output, "--backward", "6", path]) == 0
    report = json.loads(tapewalk("run", output, "--json"))
    assert_native(report)
    np.testing.assert_allclose(array_of(report["gradients"]["g"]), 0.25 * np.cos(1), rtol=1e-6)


def test_takes_autograd_grad_where_there_is_no_backward(script, output, tapewalk):
    path = script("""
import torch
x = torch.tensor(3.0, requires_grad=True)
for _ in range(3):
    (slope,) = torch.autograd.grad(x * x, x)
    x.data -= slope / 4
""")
    assert main(["-o", output, path]) == 0
    report = json.loads(tapewalk("run", output, "--json"))
    assert_native(report)
    assert report["gradients"]["x"]["data"] == [6]


def test_writes_what_came_before_an_error(script, output, tapewalk, capsys):
    path = script("import torch\nw = torch.ones(2, requires_grad=True)\ny = w * 3\ny.backward()\n")
    assert main(["-o", output, path]) == 0
    assert "only for scalar outputs" in capsys.readouterr().err
    manifest = manifest_of(output)
    assert manifest["files"] == ["train.py"]
    assert manifest["places"][manifest["error"]["at"]][1] == 4
    assert json.loads(tapewalk("run", output, "--json"))["outputs"]["y"]["data"] == [3, 3]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("print(1)", [], "ended without a backward pass"),
        (TRAINING, ["--backward", "9"], "made 3 backward passes"),
        (TRAINING, ["--until-nan"], "every loss and gradient was finite"),
    ],
    ids=["none", "too-few", "finite"],
)
def test_says_why_nothing_was_recorded(text, options, message, script, output, capsys):
    assert main(["-o", output, *options, script(text), "3"]) == 2
    assert message in capsys.readouterr().err
    assert not os.path.exists(output)


def test_the_installed_package_records_outside_the_checkout(script, output, tmp_path):
    root, copy = Path(__file__).parents[2], tmp_path / "checkout"
    shutil.copytree(root / "app" / "python", copy / "app" / "python")
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(root / name, copy)
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--quiet"]
    install = [
        sys.executable,
        "-m",
        "pip",
        "install",
        *offline,
        "--target",
        tmp_path / "site",
        copy,
    ]
    subprocess.run(install, check=True)
    path = script("""
import sys
assert not {"torch", "jax", "numpy"} & set(sys.modules)
import torch
torch.ones(1, requires_grad=True).exp().backward()
""")
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    command = [sys.executable, "-m", "tapewalk", "-o", output, path]
    subprocess.run(command, check=True, cwd=tmp_path, env=environment)
    assert [op["op"] for op in manifest_of(output)["ops"]] == ["aten.exp.default"]
