"""Finds the compiler, and the few folders that it and its programs need to read."""

import os
import platform
import re
import shutil
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from misstep.core.errors import Unfinished
from misstep.core.records import digest
from misstep.courses.records import Language

COMPILERS: dict[Language, str] = {"cpp": "g++", "c": "gcc"}
_INSTALL = "Install it, for example with `sudo apt install g++` or `sudo dnf install gcc-c++`."
_SYSTEM_LIBRARIES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64")
_LOADER_SETTINGS = ("/etc/ld.so.cache", "/etc/ld.so.conf", "/etc/ld.so.conf.d")
_HELPERS = ("cc1", "cc1plus", "collect2", "as", "ld", "ld.bfd", "ld.gold")


class ToolchainIdentity(NamedTuple):
    """`build` also tells apart two builds of one version, and is the same on machines with the same packages."""

    name: str
    build: str


@dataclass(frozen=True)
class Toolchain:
    compiler: str
    identity: ToolchainIdentity
    search_path: str
    compiler_needs: tuple[str, ...]
    programs_need: tuple[str, ...]
    own_libraries: str | None
    """Where the compiler keeps its C++ library, if the system's loader would not look there."""


def find_toolchain(language: Language) -> Toolchain:
    name = COMPILERS[language]
    found = (shutil.which(name, path=folder) for folder in os.get_exec_path())
    # A compiler cache would keep students' code outside the sandbox.
    compiler = next((path for path in found if path and "ccache" not in Path(path).resolve().name), None)
    if compiler is None:
        raise Unfinished(f"{name} was not found on the PATH. {_INSTALL}")
    return _examine(Path(compiler).resolve(), language)


@cache
def _examine(compiler: Path, language: Language) -> Toolchain:
    search_path = f"{compiler.parent}:/usr/bin:/bin"

    def ask(*arguments: str) -> str:
        environment = {"PATH": search_path, "LC_ALL": "C"}
        try:
            done = subprocess.run(
                [compiler, *arguments], input="", capture_output=True, text=True, env=environment, check=True
            )
        except (OSError, subprocess.CalledProcessError):
            raise Unfinished(f"{compiler} does not work. {_INSTALL}") from None
        return done.stdout + done.stderr

    report = ask("-x", "c++" if language == "cpp" else "c", "-E", "-v", "-")
    includes = report.partition("<...> search starts here:\n")[2].partition("End of search list")[0]
    folders = dict(line.partition(": ")[::2] for line in ask("-print-search-dirs").splitlines())
    helpers = [shutil.which(ask(f"-print-prog-name={name}").strip(), path=search_path) for name in _HELPERS]
    runtime = Path(ask("-print-file-name=libstdc++.so").strip()).resolve()
    libraries = _existing([*_SYSTEM_LIBRARIES, *_LOADER_SETTINGS, *folders["libraries"].lstrip("=").split(":")])
    # The folder of cc1 also holds the linker's plug-in.
    own = [str(compiler), *filter(None, helpers), *(str(Path(path).parent) for path in helpers[:2] if path)]
    with compiler.open("rb") as file:
        if wrapper := re.match(rb"#! *(\S+)", file.read(200)):
            driver = report.partition("COLLECT_GCC=")[2].partition("\n")[0]
            names = [wrapper[1].decode(), driver, "sh", "bash"]
            own += filter(None, (shutil.which(name, path=search_path) for name in names))
    is_system = any(runtime.is_relative_to(folder) for folder in _SYSTEM_LIBRARIES)
    version = (ask("-dumpfullversion", "-dumpversion") + ask("-dumpmachine")).split()
    parts = [*filter(None, helpers), str(runtime), str(compiler)]
    return Toolchain(
        compiler=str(compiler),
        identity=ToolchainIdentity(
            name=" ".join([COMPILERS[language], *version, *platform.libc_ver()]).strip(),
            build=digest(ask("--version"), [Path(part).stat().st_size for part in parts if Path(part).exists()]),
        ),
        search_path=search_path,
        compiler_needs=_existing([*libraries, *own, *map(str.strip, includes.splitlines())]),
        programs_need=libraries,
        own_libraries=None if is_system or language == "c" else str(runtime.parent),
    )


def _existing(paths: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted({str(Path(path).resolve()) for path in paths if path and Path(path).exists()}))
