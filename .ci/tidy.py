"""Runs clang-tidy on translation units, skipping those that have passed with the same inputs.

Usage: tidy.py BUILD CACHE FILE..., from the project's root. A header is checked through the
translation units that include it; where none of those is named, the smallest is added.
"""

import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

TIDY = "clang-tidy-22"
ROOT = Path.cwd()
INCLUDE = re.compile(rb'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)


@dataclass(frozen=True)
class Unit:
    source: Path
    flags: tuple[str, ...]
    toolkit: Path | None  # of a unit that nvcc compiles


def portable_flags(words: list[str]) -> tuple[str, ...]:
    """The flags that decide what the source means. The rest are GCC's or nvcc's own."""
    flags: list[str] = []
    for previous, word in zip(words, words[1:], strict=False):
        if previous == "-isystem":
            flags.append("-isystem" + word)
        elif word.startswith("-isystem="):
            flags.append(word.replace("=", "", 1))
        elif word.startswith(("-D", "-U", "-I", "-std=", "-fPIC", "-fopenmp")):
            flags.append(word)
    return tuple(flags)


def read_units(build: Path) -> dict[Path, Unit]:
    units: dict[Path, Unit] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"]).resolve()
        if source.is_relative_to(ROOT) and not source.is_relative_to(build):
            words = shlex.split(entry["command"])
            compiler = Path(words[0]).resolve()
            toolkit = compiler.parent.parent if compiler.name == "nvcc" else None
            units[source] = Unit(source, portable_flags(words), toolkit)
    return units


@functools.cache
def direct_includes(file: Path) -> list[Path]:
    names = [name.decode() for name in INCLUDE.findall(file.read_bytes())]
    places = [folder / name for name in names for folder in (file.parent, ROOT)]
    return [place.resolve() for place in places if place.is_file()]


@functools.cache
def inputs(source: Path) -> frozenset[Path]:
    """The source and the project's headers that it may include, whatever is defined."""
    found = {source}
    waiting = [source]
    while waiting:
        fresh = set(direct_includes(waiting.pop())) - found
        found |= fresh
        waiting += fresh
    return frozenset(found)


def fingerprint(unit: Unit, build: Path, version: bytes) -> str:
    """Holds no path of this checkout, so that another can use the same cache."""
    flags = repr((unit.flags, unit.toolkit)).replace(str(build), "BUILD").replace(str(ROOT), "ROOT")
    digest = hashlib.sha256(version + flags.encode())
    settings = [folder / ".clang-tidy" for folder in unit.source.relative_to(ROOT).parents]
    for file in [Path(__file__), *filter(Path.is_file, settings), *sorted(inputs(unit.source))]:
        digest.update(os.path.relpath(file).encode() + b"\0" + file.read_bytes() + b"\0")
    return digest.hexdigest()


def language_flags(unit: Unit, shims: Path) -> list[str]:
    if unit.toolkit is None:
        return ["-xc++"]
    return [
        "-xcuda",
        "--cuda-host-only",
        "-nocudalib",
        f"--cuda-path={unit.toolkit}",
        f"-isystem{unit.toolkit}/include/cccl",
        f"-idirafter{shims}",
    ]


def select(units: dict[Path, Unit], files: list[Path]) -> list[Unit]:
    chosen = [units[file] for file in files if file in units]
    for file in files:
        if not any(file in inputs(unit.source) for unit in chosen):
            users = [source for source in units if file in inputs(source)]
            if users:
                chosen.append(units[min(users, key=lambda source: source.stat().st_size)])
            else:
                print(f"{os.path.relpath(file)} is not in this build, so clang-tidy leaves it out")
    return chosen


def lint(unit: Unit, stamp: Path, shims: Path) -> bool:
    started = time.monotonic()
    command = [TIDY, "--quiet", str(unit.source), "--", "-w"]
    command += [*language_flags(unit, shims), *unit.flags]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    passed = result.returncode == 0
    report = f"{time.monotonic() - started:5.0f} s  {os.path.relpath(unit.source)}"
    print(report if passed else f"{report} FAILED\n{result.stdout}{result.stderr}", flush=True)
    if passed:
        stamp.touch()
    return passed


def main(build: Path, cache: Path, *files: Path) -> int:
    cache.mkdir(parents=True, exist_ok=True)
    # The later lines of the version name this machine's processor.
    version = subprocess.check_output([TIDY, "--version"]).partition(b"\n")[0]
    chosen = select(read_units(build), list(files))
    stamps = {unit: cache / fingerprint(unit, build, version) for unit in chosen}
    stale = [unit for unit in chosen if not stamps[unit].exists()]
    print(f"clang-tidy: {len(stale)} to check, {len(chosen) - len(stale)} unchanged", flush=True)

    with tempfile.TemporaryDirectory() as shims, ThreadPoolExecutor(2) as pool:
        # clang's CUDA wrapper includes this header, which CUDA 13 no longer has.
        Path(shims, "texture_fetch_functions.h").touch()
        results = list(pool.map(lambda unit: lint(unit, stamps[unit], Path(shims)), stale))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(*(Path(argument).resolve() for argument in sys.argv[1:])))
