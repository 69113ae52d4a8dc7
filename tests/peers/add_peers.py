"""Adds PyTorch's and scikit-learn's times to the JSON of `cagtp bench`, on the same machine.

cagtp bench --json > bench.json
python3 tests/peers/add_peers.py Indian_pines_corrected.mat Indian_pines_gt.mat < bench.json
"""

import argparse
import importlib
import json
import sys
from pathlib import Path

from common import Scene


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", help="Indian Pines, as .mat or .npy")
    parser.add_argument("truth", nargs="?", help="its ground truth")
    arguments = parser.parse_args()
    scene = Scene(arguments.scene, arguments.truth)
    bench = json.load(sys.stdin)
    for file in sorted(Path(__file__).parent.glob("*_peer.py")):
        importlib.import_module(file.stem).add(bench, scene)
    json.dump(bench, sys.stdout, indent=2)
    print()


if __name__ == "__main__":
    main()
