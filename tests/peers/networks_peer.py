"""One training step of each network in PyTorch, as a CUDA graph with fused AdamW.

The batch is already on the device, and the rate is constant: unlike our step, the peer's draws no
batch and follows no schedule.
"""

import numpy as np
import torch
from common import add_peer, median_seconds
from torch import nn
from torch.nn import functional

BATCH = 100
CLASSES = 16
STEPS = 500
REPEATS = 7


def cube_cnn(filters, bands):
    pooled = ((bands - 19) // 2 + 2) // 2
    return nn.Sequential(
        filters,
        nn.Flatten(2),
        nn.Tanh(),
        nn.MaxPool1d(2, ceil_mode=True),
        nn.Flatten(),
        nn.Linear(20 * pooled, 100),
        nn.Tanh(),
        nn.Linear(100, CLASSES),
    )


def with_conv3d(windows):
    filters = nn.Conv3d(1, 20, (19, 3, 3), stride=(2, 1, 1))
    return cube_cnn(filters, windows.shape[1]), windows[:, None].contiguous()


def with_conv1d(windows):
    """The nine neighbours as channels."""
    filters = nn.Conv1d(9, 20, 19, stride=2)
    return cube_cnn(filters, windows.shape[1]), windows.flatten(2).transpose(1, 2).contiguous()


class Residual(nn.Module):
    def __init__(self, bands):
        super().__init__()
        self.projection = nn.Conv2d(bands, 64, 1)
        self.layers = nn.ModuleList(nn.Conv2d(64, 64, 3, padding=1) for _ in range(3))
        self.classes = nn.Linear(64, CLASSES)

    def forward(self, windows):
        x = self.projection(windows).relu()
        for layer in self.layers:
            x = (x + layer(x)).relu()
        return self.classes(x.mean((2, 3)))


def channels_first(windows):
    return Residual(windows.shape[1]), windows.contiguous()


def channels_last(windows):
    layout = {"memory_format": torch.channels_last}
    return Residual(windows.shape[1]).to(**layout), windows.contiguous(**layout)


def windows_of(scene, side, device):
    """A batch from the standardised scene, as [window][band][row][column]."""
    cube = (scene.cube - scene.pixels.mean(0)) / scene.pixels.std(0)
    views = np.lib.stride_tricks.sliding_window_view(cube, (side, side), axis=(0, 1))
    rows, columns = np.random.default_rng(0).integers(views.shape[:2], size=(BATCH, 2)).T
    return torch.from_numpy(views[rows, columns]).to(device)


def seconds_a_step(model, windows):
    device = windows.device
    model.to(device)
    labels = torch.arange(BATCH, device=device) % CLASSES
    optimiser = torch.optim.AdamW(
        model.parameters(), lr=0.002, weight_decay=0.05, fused=True, capturable=True
    )

    def step():
        optimiser.zero_grad(set_to_none=True)
        functional.cross_entropy(model(windows), labels, label_smoothing=0.1).backward()
        optimiser.step()

    # cuDNN chooses its algorithms in these steps, which capture wants on a stream of their own.
    torch.cuda.synchronize(device)
    with torch.cuda.stream(torch.cuda.Stream(device)):
        for _ in range(3):
            step()
    torch.cuda.synchronize(device)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()

    def replay():
        for _ in range(STEPS):
            graph.replay()

    return median_seconds(replay, REPEATS, device) / STEPS


CASES = {
    "cube-cnn-step": (3, False, (with_conv3d, with_conv1d), 7.5),
    "residual-step": (7, True, (channels_first, channels_last), None),
}


def add(bench, scene):
    for name, (side, tf32, makers, target) in CASES.items():
        if name in bench["cases"]:
            torch.backends.cuda.matmul.allow_tf32 = tf32
            torch.backends.cudnn.allow_tf32 = tf32
            torch.backends.cudnn.benchmark = True
            windows = windows_of(scene, side, bench["device"])
            with torch.cuda.device(windows.device):
                forms = {make.__name__: seconds_a_step(*make(windows)) for make in makers}
            add_peer(bench, name, "pytorch", forms, target)
