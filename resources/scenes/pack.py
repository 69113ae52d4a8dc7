"""Packs a .npy array of 8- or 16-bit unsigned integers for engine/data/sample.cpp.

Usage: pack.py ARRAY.npy OUTPUT.zst. It needs the zstd program. ../README.md gives the layout.
"""

import array
import ast
import struct
import subprocess
import sys
from pathlib import Path


def pack(npy: bytes) -> bytes:
    (header_size,) = struct.unpack_from("<H", npy, 8)
    header = ast.literal_eval(npy[10 : 10 + header_size].decode())
    if not header["fortran_order"]:
        raise ValueError("the array must be in Fortran order, as tensorly stores it")
    values = array.array({"|u1": "B", "<u2": "H"}[header["descr"]], npy[10 + header_size :])
    rows, columns, bands = (*header["shape"], 1)[:3]

    packed = array.array("H")
    for row in range(rows):
        for column in range(columns):
            packed.extend(iter(values[row + rows * column :: rows * columns]))
    for i in reversed(range(1, len(packed))):
        packed[i] = (packed[i] - packed[i - 1]) & 0xFFFF
    for i in reversed(range(bands, len(packed))):
        packed[i] = (packed[i] - packed[i - bands]) & 0xFFFF
    zigzag = [(value << 1 ^ -(value >> 15)) & 0xFFFF for value in packed]
    low = bytes(value & 0xFF for value in zigzag)
    high = bytes(value >> 8 for value in zigzag)
    return struct.pack("<3I", rows, columns, bands) + low + high


def main(source: str, output: str) -> None:
    packed = pack(Path(source).read_bytes())
    command = ["zstd", "-19", "-q", "-f", f"--stream-size={len(packed)}", "-o", output]
    subprocess.run(command, input=packed, check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
