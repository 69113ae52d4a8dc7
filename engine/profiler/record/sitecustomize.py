"""Python runs this at its start under `cagtp record --pytorch` or `--stacks`."""

from __future__ import annotations

import atexit
import importlib
import importlib.abc
import importlib.util
import os
import sys
import threading
import warnings
import weakref
from importlib.machinery import ModuleSpec
from typing import Any


def follow_calls() -> None:
    """Has the recorder's library keep each thread's stack, so that a launch needs no GIL."""
    import ctypes

    follow = ctypes.PyDLL(os.environ["CUDA_INJECTION64_PATH"]).cagtp_follow_python
    follow.restype = None
    threading.setprofile(lambda *_: follow())
    follow()


def name_operators(torch: Any) -> None:
    """Has PyTorch push an NVTX range around each operator and record_function."""
    profiler = torch.autograd.profiler
    ranges = profiler.emit_nvtx()

    def unsynchronised(call: Any, *arguments: Any) -> None:
        """Synchronising would start CUDA before the script has forked or chosen a GPU."""
        synchronize, torch.cuda.synchronize = torch.cuda.synchronize, lambda *_: None
        try:
            call(*arguments)
        finally:
            torch.cuda.synchronize = synchronize

    def stop() -> None:
        if profiler._enable_profiler is give_way:
            profiler._enable_profiler = enable
            unsynchronised(ranges.__exit__, None, None, None)

    # A thread has one profiler, and the script's own goes first.
    enable = profiler._enable_profiler

    def give_way(*arguments: Any) -> Any:
        if threading.current_thread() is threading.main_thread():
            stop()
        return enable(*arguments)

    unsynchronised(ranges.__enter__)
    profiler._enable_profiler = give_way
    atexit.register(stop)


def name_modules(torch: Any) -> None:
    """Pushes a range around each module's call, named by its path from the outermost module."""
    paths: weakref.WeakKeyDictionary[Any, str] = weakref.WeakKeyDictionary()
    compiling, nvtx = torch.compiler.is_compiling, torch.cuda.nvtx

    def path_of(module: Any) -> str:
        try:
            if module not in paths:
                paths.update((each, path) for path, each in module.named_modules())
            path = paths[module]
        except TypeError:  # a module that cannot be hashed
            path = ""
        return f"{path} ({type(module).__name__})" if path else type(module).__name__

    def before(module: Any, *_: Any) -> None:
        if not compiling():
            nvtx.range_push("nn.Module: " + path_of(module))

    def after(*_: Any) -> None:
        if not compiling():
            nvtx.range_pop()

    warnings.filterwarnings("ignore", r"Using `torch.compile\(module\)` when there are global")
    torch.nn.modules.module.register_module_forward_pre_hook(before)
    torch.nn.modules.module.register_module_forward_hook(after, always_call=True)


class AfterTorch(importlib.abc.MetaPathFinder):
    """Acts once the script itself has imported torch."""

    def __init__(self) -> None:
        self.searching = False

    def find_spec(self, name: str, *_: Any, **__: Any) -> ModuleSpec | None:
        if name != "torch" or self.searching:
            return None
        self.searching = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self.searching = False
        loader: Any = spec and spec.loader
        if loader is None:
            return spec
        execute = loader.exec_module

        def execute_and_annotate(torch: Any) -> None:
            execute(torch)
            sys.meta_path.remove(self)
            try:
                name_operators(torch)
                name_modules(torch)
            except Exception as error:
                print(f"cagtp: --pytorch cannot follow this PyTorch: {error}", file=sys.stderr)

        loader.exec_module = execute_and_annotate
        return spec


def run_hidden_sitecustomize() -> None:
    """Runs the file of this name that Python would have run without us."""
    sys.path[:] = [entry for entry in sys.path if entry != os.path.dirname(__file__)]
    ours = sys.modules.pop(__name__)
    try:
        importlib.import_module(__name__)
    except ImportError:
        sys.modules[__name__] = ours


if os.environ.get("CAGTP_RECORD_PYTORCH") == "1":
    sys.meta_path.insert(0, AfterTorch())
if os.environ.get("CAGTP_RECORD_STACKS") == "1":
    follow_calls()
run_hidden_sitecustomize()
