"""Checks that a rank which loses 10 ms in each step of a gloo job is the first finding.

python3 late_rank.py CAGTP FOLDER profiler|per-rank|per-node
"""

import json
import pathlib
import subprocess
import sys
import time

LATE_RANK = 1
STEPS = 40


def train(folder):
    import torch
    from torch import distributed, nn
    from torch.profiler import ProfilerActivity, profile

    distributed.init_process_group("gloo")
    rank = distributed.get_rank()
    device = "cuda" if torch.cuda.is_available() else "cpu"
    layers = nn.Sequential(nn.Linear(256, 256), nn.ReLU(), nn.Linear(256, 10))
    model = nn.parallel.DistributedDataParallel(layers.to(device))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    inputs = torch.randn(512, 256, device=device)

    def steps(count):
        for _ in range(count):
            if rank == LATE_RANK:
                time.sleep(0.01)
            optimizer.zero_grad()
            model(inputs).square().mean().backward()
            optimizer.step()
        inputs.sum().item()

    steps(5)
    if folder:
        with profile(activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA]) as profiler:
            steps(STEPS)
        profiler.export_chrome_trace(f"{folder}/{rank}.json.gz")
    else:
        with torch.autograd.profiler.emit_nvtx():
            steps(STEPS)
    distributed.destroy_process_group()


def is_found(cagtp, folder, way):
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--no-python"]
    torchrun += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    record = [cagtp, "record", "-o", folder / "%r.cagtp", "--"]
    job = [sys.executable, __file__, "--train"]
    commands = {
        "profiler": [*torchrun, *job, folder],
        "per-rank": [*torchrun, *record, *job, ""],
        "per-node": [*record, *torchrun, *job, ""],
    }
    folder.mkdir(parents=True)
    subprocess.run(commands[way], check=True)
    stats = json.loads(subprocess.check_output([cagtp, "stats", folder, "--json"]))
    first = stats["runs"][0]["findings"][0]["text"]
    print(f"{way}: {first}")
    return first.startswith(f"The straggler is rank {LATE_RANK}:")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--train", folder]:
            train(folder)
        case [cagtp, folder, way]:
            sys.exit(0 if is_found(cagtp, pathlib.Path(folder), way) else 1)
        case _:
            sys.exit(__doc__)
