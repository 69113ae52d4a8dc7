"""A GEMM in Triton with one block for each 128 rows, of which an SM holds one at a time."""

import torch
import triton
import triton.language as tl


@triton.jit
def tiled_gemm(left, right, product, depth: tl.constexpr):
    rows = tl.program_id(0) * 128 + tl.arange(0, 128)[:, None]
    columns = tl.arange(0, 256)[None, :]
    total = tl.zeros((128, 256), tl.float32)
    for first in range(0, depth, 64):
        inner = first + tl.arange(0, 64)
        tile = tl.load(left + rows * depth + inner[None, :])
        total += tl.dot(tile, tl.load(right + inner[:, None] * 256 + columns))
    tl.store(product + rows * 256 + columns, total.to(tl.float16))


def multiply(left, right):
    product = torch.empty(len(left), 256, device="cuda", dtype=torch.float16)
    tiled_gemm[(len(left) // 128,)](left, right, product, len(right), num_warps=8, num_stages=3)
    return product
