"""Runs clang-tidy on translation units, skipping those that have passed with the same inputs.

Usage: tidy.py BUILD CACHE FILE..., from the project's root. The units are the build's, so most
hold a folder's files. A header is checked through the units that include it; where none of those
is named, the smallest is added.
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
PUBLIC = {
    "cagtp/pool.hpp": ROOT / "engine/pool/pool.hpp",
    "cagtp/marks.hpp": ROOT / "engine/profiler/record/marks.hpp",
}


@dataclass(frozen=True)
class Unit:
    sources: tuple[Path, ...]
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


def read_units(build: Path) -> list[Unit]:
    units: dict[tuple[Path, ...], Unit] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file = Path(entry["file"]).resolve()
        parts = direct_includes(file) if file.parent.name == "Unity" else [file]
        own = tuple(p for p in parts if p.is_relative_to(ROOT) and not p.is_relative_to(build))
        if own:
            words = shlex.split(entry["command"])
            compiler = Path(words[0]).resolve()
            toolkit = compiler.parent.parent if compiler.name == "nvcc" else None
            units[own] = Unit(own, portable_flags(words), toolkit)
    return list(units.values())


@functools.cache
def direct_includes(file: Path) -> list[Path]:
    names = [name.decode() for name in INCLUDE.findall(file.read_bytes())]
    places = [(ROOT if "/" in name else file.parent) / name for name in names]
    places += [PUBLIC[name] for name in names if name in PUBLIC]
    return [place.resolve() for place in places if place.is_file()]


@functools.cache
def inputs(unit: Unit) -> frozenset[Path]:
    """The sources and the project's headers that they may include, whatever is defined."""
    found = set(unit.sources)
    waiting = list(unit.sources)
    while waiting:
        fresh = set(direct_includes(waiting.pop())) - found
        found |= fresh
        waiting += fresh
    return frozenset(found)


def fingerprint(unit: Unit, build: Path, version: bytes) -> str:
    """Holds no path of this checkout, so that another can use the same cache."""
    flags = repr((unit.flags, unit.toolkit)).replace(str(build), "BUILD").replace(str(ROOT), "ROOT")
    digest = hashlib.sha256(version + flags.encode())
    for file in [Path(__file__), ROOT / ".clang-tidy", *sorted(inputs(unit))]:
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


def select(units: list[Unit], files: list[Path]) -> list[Unit]:
    chosen = [unit for unit in units if not set(unit.sources).isdisjoint(files)]
    for file in files:
        if not any(file in inputs(unit) for unit in chosen):
            users = [unit for unit in units if file in inputs(unit)]
            if users:
                chosen.append(min(users, key=lambda unit: len(inputs(unit))))
            else:
                print(f"{os.path.relpath(file)} is not in this build, so clang-tidy leaves it out")
    return chosen


def lint(unit: Unit, stamp: Path, shims: Path) -> bool:
    started = time.monotonic()
    file = unit.sources[0]
    name = os.path.relpath(file)
    if len(unit.sources) > 1:
        # The static analyzer enters included .cpp files only from a file with this in its name.
        file = shims / f"UnifiedSource-{stamp.name}.cpp"
        file.write_text("".join(f'#include "{source}"  // NOLINT\n' for source in unit.sources))
        name += f" and {len(unit.sources) - 1} more"
    command = [TIDY, "--quiet", "--config-file=.clang-tidy", str(file), "--", "-w"]
    command += [*language_flags(unit, shims), *unit.flags]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    passed = result.returncode == 0
    report = f"{time.monotonic() - started:5.0f} s  {name}"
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
