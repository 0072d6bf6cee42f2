"""Times Tapewalk, PyTorch and JAX on the same graphs, in turns, and prints the ratios."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import frameworks

HERE = Path(__file__).parent
SPEED = HERE.parents[1] / "data" / "cases" / "speed"
CLASSROOM = [SPEED / f"{n}.tape" for n in ["scalar_1k", "scalar_net", "mlp", "rnn", "gpt_small"]]
KERNEL_BOUND = [SPEED / "gpt_medium.tape", SPEED / "convnet.tape"]
ROUNDS = 3

ELEMENTWISE = (
    "abs sqrt rsqrt exp expm1 log log1p sin cos tan atan tanh erf sigmoid relu gelu silu softplus "
    "softmax log_softmax layer_norm"
)
OPS = [
    *(f"{name}(x)" for name in ELEMENTWISE.split()),
    *(f"x {sign} y" for sign in ["+", "-", "*", "/", "**"]),
    *(f"{name}(x, y)" for name in ["maximum", "minimum", "mse"]),
    *(
        f"{name}(x, axis={axis})"
        for name in ["sum", "mean", "max", "prod", "var", "norm", "logsumexp", "cumsum", "softmax"]
        for axis in [0, 1]
    ),
    *["x * v", "x ** 2", "leaky_relu(x, 0.1)", "clip(x, 0.7, 1.2)", "where(x > 1, x, y)"],
    *["x @ y", "x @ y.T", "x.T @ y", "x @ v", "v @ x", "x.T * y", "x[::2, 1:] * 2", "tril(x)"],
    *["concat([x, y], axis=1)", "stack([x, y], axis=2)", "pad(x, [[1, 1], [2, 2]])", "x[labels]"],
    *["layer_norm(x, v, v)", "cross_entropy(x, labels)", "dropout(x, 0.1, seed=1)"],
    *["conv2d(image, k, padding=1)", "conv2d(image, k, stride=2)", "batch_norm(image, c, c)"],
    *["conv2d(image, depthwise, groups=16)", "max_pool2d(image, 2)", "avg_pool2d(image, 2)"],
]


def median_seconds(run: frameworks.Run, seconds: float) -> float:
    samples: list[float] = []
    while len(samples) < 3 or sum(samples) < seconds:
        start = time.perf_counter()
        run()
        samples.append(time.perf_counter() - start)
    return statistics.median(samples)


def wait_until_idle() -> None:
    """A peer's threads spin after its last kernel, and would take a core from whoever runs next."""
    pause = 0.01
    while True:
        before = time.process_time()
        time.sleep(pause)
        if time.process_time() - before < pause / 10:
            return


def peak_mebibytes(command: list[str]) -> float:
    """Measured by a small parent, since a child inherits the high-water mark of this process."""
    script = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, capture_output=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)"
    )
    return float(subprocess.check_output([sys.executable, "-c", script, *command]))


class Comparison:
    def __init__(self, program: Path, folder: Path) -> None:
        self.program, self.folder = str(program), folder

    def timings(self, file: Path, repeat: int) -> dict[str, float]:
        command = [self.program, "run", str(file), "--json", "--repeat", str(repeat)]
        output = subprocess.run(command, check=True, capture_output=True).stdout
        timings: dict[str, float] = json.loads(b"{" + output.splitlines()[-1])
        return timings

    def race(
        self, file: Path, peers: dict[str, frameworks.Run], seconds: float
    ) -> dict[str, float]:
        """The best of a few medians for each, taken in turns so that drift hits all alike."""
        wait_until_idle()
        repeat = max(4, min(20_000, int(seconds / self.timings(file, 3)["seconds_per_run"])))
        best = dict.fromkeys(["tapewalk", *peers], float("inf"))
        for _ in range(ROUNDS):
            best["tapewalk"] = min(best["tapewalk"], self.timings(file, repeat)["seconds_per_run"])
            for name, run in peers.items():
                best[name] = min(best[name], median_seconds(run, seconds))
                wait_until_idle()
        return best

    def row(self, file: Path, peers: dict[str, frameworks.Run], target: float) -> None:
        best = self.race(file, peers, 0.6)
        ratio = min(best[name] for name in peers) / best["tapewalk"]
        times = "  ".join(f"{name} {seconds * 1e6:10.1f} µs" for name, seconds in best.items())
        print(f"{file.stem:20} {times}  {ratio:6.2f}× (target {target}×)", flush=True)

    def gradients(self, files: list[Path], target: float) -> None:
        for file in files:
            peers = {name: frameworks.prepare(file, name) for name in ["torch", "jax"]}
            start = time.perf_counter()
            peers["jax"]()
            compiling = time.perf_counter() - start
            self.row(file, peers, target)
            if file in CLASSROOM:
                first = min(self.timings(file, 1)["seconds_to_first_result"] for _ in range(ROUNDS))
                print(
                    f"  text to gradient   tapewalk {first * 1e3:.2f} ms  jax {compiling:.2f} s"
                    f"  {compiling / first:.0f}× (target 100×)"
                )

    def classroom(self) -> None:
        self.gradients(CLASSROOM, 2)

    def kernels(self) -> None:
        self.gradients(KERNEL_BOUND, 1.2)
        model = self.folder / "resnet18.onnx"
        self.row(model, {"torch": frameworks.resnet(model)}, 1.2)

    def transforms(self) -> None:
        self.gradients(sorted((HERE / "transforms").glob("*.tape")), 2)

    def others(self) -> None:
        self.gradients(sorted((HERE / "others").glob("*.tape")), 1.2)

    def memory(self) -> None:
        def both(file: Path) -> tuple[float, float]:
            script = (
                f"import sys, pathlib; sys.path.insert(0, {str(HERE)!r}); import frameworks;"
                f"frameworks.prepare(pathlib.Path({str(file)!r}), 'torch')()"
            )
            ours = peak_mebibytes([self.program, "run", str(file)])
            return ours, peak_mebibytes([sys.executable, "-c", script])

        idle = both(CLASSROOM[0])
        for file in [*CLASSROOM[2:], *KERNEL_BOUND]:
            ours, theirs = both(file)
            print(
                f"{file.stem:20} above idle: tapewalk {ours - idle[0]:6.1f} MiB"
                f"  torch {theirs - idle[1]:6.1f} MiB (target: no more)"
            )

    def ops(self) -> None:
        print(f"{'Time over PyTorch (target: at most 2)':38} f32 32  f32 512   f64 32  f64 512")
        for op in OPS:
            ratios = []
            for precision, n in [("f32", 32), ("f32", 512), ("f64", 32), ("f64", 512)]:
                shapes = {"x": [n, n], "y": [n, n], "v": [n], "c": [16], "k": [16, 16, 3, 3]}
                shapes |= {"image": [4, 16, n // 8, n // 8], "depthwise": [16, 1, 3, 3]}
                used = compile(op, "op", "eval").co_names
                lines = [f'precision("{precision}")', f"labels = randint({n}, [{n}], seed=0)"]
                lines += [
                    f"{name} = input(rand({shape}, seed={seed}) + 0.5)"
                    for seed, (name, shape) in enumerate(shapes.items())
                    if name in used
                ]
                file = self.folder / "op.tape"
                file.write_text("\n".join([*lines, f"z = {op}", "output(z)"]), encoding="utf-8")
                best = self.race(
                    file, {"torch": frameworks.prepare(file, "torch")}, 0.01 if n == 32 else 0.06
                )
                ratios.append(best["tapewalk"] / best["torch"])
            print(f"{op:36}" + "".join(f"{ratio:9.2f}" for ratio in ratios), flush=True)


def main() -> None:
    parts = ["classroom", "kernels", "transforms", "others", "memory", "ops"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"some of {', '.join(parts)}; by default all")
    parser.add_argument(
        "--program", type=Path, default=HERE.parents[2] / "build/release/bin/tapewalk"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for part in options.parts or parts:
            getattr(Comparison(options.program, Path(folder)), part)()


if __name__ == "__main__":
    main()
