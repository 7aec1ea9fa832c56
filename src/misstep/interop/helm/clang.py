"""Parses code with libclang, confined."""

import json
import os
import sys
import threading
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

from misstep.core.errors import Unfinished, missing_extra
from misstep.core.text import as_bytes
from misstep.judge.toolchain import find_toolchain
from misstep.sandbox.command import Access, Command, Limits
from misstep.sandbox.sandbox import Sandbox

_MB = 1 << 20
_LIMITS = Limits(120, None, 4096 * _MB, 64 * _MB, 256 * _MB, 256 * _MB)


class Clang:
    """Thread-safe. It sees the same system headers as it would unconfined."""

    def __init__(self, *, confined: bool) -> None:
        package = find_spec("clang")
        if package is None or package.origin is None:
            raise missing_extra("helm/ast_distance needs libclang", "helm")
        packages = str(Path(package.origin).parents[1])
        program = Path(__file__).with_name("clang_program.py").read_text(encoding="utf-8")
        self._argv = (str(Path(sys.executable).resolve()), "-I", "-S", "-c", program, packages)
        needs = (self._argv[0], sys.base_prefix, packages, *find_toolchain("cpp").compiler_needs)
        self._access = Access(needs, (os.devnull,), may_fork=True)
        self._sandbox = Sandbox(confined=confined)
        self._lock = threading.Lock()
        self.features = lru_cache(64)(self._features)

    def close(self) -> None:
        self._sandbox.close()

    def _features(self, code: str, name: str) -> list[str] | None:
        """None where HELM's own walk of the tree would raise."""
        environment = {key: os.environ[key] for key in ["LD_LIBRARY_PATH"] if key in os.environ}
        command = Command(
            (*self._argv, name), str(self._sandbox.scratch), environment, self._access, _LIMITS, as_bytes(code)
        )
        with self._lock:
            ending = self._sandbox.run(command)
        ready, _, features = ending.output.partition(b"\n")
        if ready != b"ready":
            raise Unfinished("libclang does not load. Install it again with `pip install --force-reinstall libclang`.")
        found: list[str] | None = None if ending.status or ending.overrun else json.loads(features)
        return found
