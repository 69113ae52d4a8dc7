"""Checks that `cagtp record` finds the kernels that torch.profiler finds in a training run.

python3 recorded_training.py CAGTP FOLDER
"""

import collections
import csv
import json
import pathlib
import subprocess
import sys

STEPS = 20
REPLAYS = 5


def train():
    import torch
    from torch import nn

    torch.manual_seed(0)
    model = nn.Sequential(
        nn.Conv2d(3, 16, 3), nn.BatchNorm2d(16), nn.ReLU(), nn.Flatten(), nn.Linear(16 * 900, 10)
    ).cuda()
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.9)
    images = torch.randn(64, 3, 32, 32).cuda()
    labels = torch.randint(10, (64,)).cuda()

    def step():
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(images), labels).backward()
        optimizer.step()

    for _ in range(STEPS):
        with torch.cuda.nvtx.range("step"):
            step()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    for _ in range(REPLAYS):
        graph.replay()
    torch.cuda.synchronize()


def train_under_profiler(trace):
    from torch.profiler import ProfilerActivity, profile

    with profile(activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA]) as profiler:
        train()
    profiler.export_chrome_trace(trace)


def compare(cagtp, folder):
    ours, theirs, table = folder / "torch.cagtp", folder / "torch.json", folder / "torch.csv"
    script = [sys.executable, __file__]
    subprocess.run([cagtp, "record", "-o", ours, "--", *script, "--train"], check=True)
    subprocess.run([*script, "--profile", theirs], check=True)
    subprocess.run([cagtp, "export", ours, "-o", table], check=True)

    events = json.loads(theirs.read_text())["traceEvents"]
    expected = collections.Counter(event.get("cat") for event in events)
    with table.open(newline="") as file:
        rows = list(csv.DictReader(file))
    found = collections.Counter(row["category"] for row in rows)
    figures = {
        "kernels": (found["kernel"], expected["kernel"]),
        "copies": (found["copy"], expected["gpu_memcpy"] + expected["gpu_memset"]),
        "steps": (sum(row["name"] == "step" for row in rows), STEPS),
        "graphs": (sum(row["track"].endswith("Graphs") for row in rows), REPLAYS),
    }
    for name, (recorded, wanted) in figures.items():
        print(f"{name}: {recorded} recorded, {wanted} expected")
    return all(recorded == wanted > 0 for recorded, wanted in figures.values())


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--train"]:
            train()
        case ["--profile", trace]:
            train_under_profiler(trace)
        case [cagtp, folder]:
            sys.exit(0 if compare(cagtp, pathlib.Path(folder)) else 1)
        case _:
            sys.exit(__doc__)
