"""A damaged .tapez is refused with a message, and the released version stays readable."""

import copy
import json
import os
import random
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pytest
from recordings import assert_native, manifest_of

SAMPLE = Path(__file__).parents[1] / "data" / "recordings" / "version1.tapez"


def run(path):
    command = [os.environ["TAPEWALK_PROGRAM"], "run", path]
    return subprocess.run(command, capture_output=True, errors="replace", check=False, timeout=60)


def rewritten(folder, entries):
    """The sample, with other contents for some entries. None leaves an entry out."""
    with zipfile.ZipFile(SAMPLE) as sample:
        contents = {name: sample.read(name) for name in sample.namelist()} | entries
    with zipfile.ZipFile(folder / "a.tapez", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in contents.items():
            if data is not None:
                archive.writestr(name, data)
    return folder / "a.tapez"


def assert_refused(path, words):
    done = run(path)
    assert done.returncode == 2
    assert words in done.stderr


def test_reads_version_1(tapewalk):
    assert_native(json.loads(tapewalk("run", SAMPLE, "--json")))


@pytest.mark.parametrize("share", [0, 0.01, 0.5, 0.999])
def test_refuses_a_truncated_file(share, tmp_path):
    data = SAMPLE.read_bytes()
    (tmp_path / "a.tapez").write_bytes(data[: int(share * len(data))])
    assert_refused(tmp_path / "a.tapez", "cannot read")


def test_refuses_an_array_with_a_flipped_bit(tmp_path):
    data = bytearray(SAMPLE.read_bytes())
    data[data.index(b"\x93NUMPY") + 130] ^= 1
    (tmp_path / "a.tapez").write_bytes(data)
    assert_refused(tmp_path / "a.tapez", "is damaged")


@pytest.mark.parametrize(
    ("entry", "contents", "words"),
    [
        ("recording.json", lambda: None, "has no recording.json"),
        ("recording.json", lambda: b"[" * 100_000, "is damaged"),
        ("sources/0.py", lambda: b" " * (17 << 20), "the limit is"),
        ("arrays/0.npy", lambda: None, "arrays/0.npy is missing"),
        ("arrays/0.npy", lambda: b"\0" * (1 << 20), "the limit is"),
    ],
)
def test_refuses_a_missing_or_oversized_entry(entry, contents, words, tmp_path):
    assert_refused(rewritten(tmp_path, {entry: contents()}), words)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda m: m.update(version=2), "a newer Tapewalk"),
        (lambda m: m.update(losses=[]), "a loss or an output is missing"),
        (lambda m: m["values"][0].update(shape=[1 << 40]), "too short"),
        (lambda m: m["values"][0].update(shape=[1]), "is expected"),
        (lambda m: m["ops"][0].update(results=[10**6]), "a value must be"),
        (lambda m: m["ops"].reverse(), "before anything makes it"),
        (lambda m: m["scopes"][0].update(parent=0), "a scope must be"),
        (lambda m: m["ops"][0].update(op="aten.future.default"), "uses future"),
    ],
)
def test_refuses_an_inconsistent_recording(change, words, tmp_path):
    manifest = manifest_of(SAMPLE)
    change(manifest)
    assert_refused(rewritten(tmp_path, {"recording.json": json.dumps(manifest)}), words)


def test_ignores_what_a_later_recorder_adds(tapewalk, tmp_path):
    manifest = manifest_of(SAMPLE) | {"later": 1}
    manifest["ops"][0]["later"] = manifest["values"][0]["later"] = [{}]
    manifest["events"].append({"kind": "later"})
    path = rewritten(tmp_path, {"recording.json": json.dumps(manifest), "later.bin": b"?"})
    assert_native(json.loads(tapewalk("run", path, "--json")))


def slots_of(holder):
    for key in list(holder) if isinstance(holder, dict) else range(len(holder)):
        yield holder, key
        if isinstance(holder[key], dict | list):
            yield from slots_of(holder[key])


def test_no_change_of_one_field_crashes(tmp_path):
    original, choice = manifest_of(SAMPLE), random.Random(0).choice
    strange = [None, True, -1, 0, 1, 2, 7, 2**31, 2**63 - 1, -(2**63), 0.5, "", [], [0], {}]
    for _ in range(150):
        manifest = copy.deepcopy(original)
        holder, key = choice(list(slots_of(manifest[choice(["ops", "ops", "values"])])))
        holder[key] = choice(strange)
        done = run(rewritten(tmp_path, {"recording.json": json.dumps(manifest)}))
        assert done.returncode in (0, 2), (holder, key, done.stderr)


def test_reads_npz_files(tapewalk, tmp_path):
    np.savez_compressed(tmp_path / "a.npz", w=np.arange(3.0), x=np.ones(3))
    np.savez(tmp_path / "b.npz", x=np.full(3, 2.0), other=np.zeros(1))
    (tmp_path / "a.tape").write_text(
        'd = load("a.npz")\nx = input(d["x"])\ny = sum(d["w"] * x * x)'
    )
    report = tapewalk("run", tmp_path / "a.tape", "--json", "--input", f"x={tmp_path / 'b.npz'}")
    assert json.loads(report)["gradients"]["x"]["data"] == [0, 4, 8]
