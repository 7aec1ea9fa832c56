"""The bubblewrap command line that makes an agent's world: the system's programs, scratch space, and no more."""

import os
import shutil
import stat
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from misstep.core.errors import Unfinished

WORKSPACE = "/workspace"
HOME = "/home/agent"
COMMANDS = "/usr/local/bin"
SCRATCH = WORKSPACE, HOME, "/tmp", "/dev/shm"
SCRATCH_BYTES = 256 << 20
PYTHON = "/usr/bin/python3"
INSTALL = "sudo apt install bubblewrap python3"

_SYSTEM = [
    *(Path(root, name) for root in ("/usr", "/") for name in ("bin", "sbin", "lib", "lib32", "lib64", "libexec")),
    *map(Path, ["/usr/include", "/usr/share", "/etc/alternatives", "/etc/ld.so.cache"]),
]
_IDENTITY = {
    "/etc/passwd": f"agent:x:1000:1000::{HOME}:/bin/bash\n".encode(),
    "/etc/group": b"agent:x:1000:\n",
    "/etc/hosts": b"127.0.0.1 localhost sandbox\n",
}
_ISOLATE = [
    *("--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL", "--uid", "1000", "--gid", "1000"),
    *("--die-with-parent", "--new-session", "--clearenv", "--hostname", "sandbox", "--proc", "/proc", "--dev", "/dev"),
]
# bubblewrap only relabels its caller, so root would stay root: above the limit on processes, and owner of /dev/null.
_AS_NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
# That user cannot pass through /root, so in a mount namespace of its own such paths are first put within its reach.
_STAGE = "/dev/shm"
_STAGE_PATHS = f"""set -e; mount -t tmpfs -o mode=755 stage {_STAGE}; n=0
while [ "$1" != -- ]; do
    if [ -d "$1" ]; then mkdir {_STAGE}/$n; else touch {_STAGE}/$n; fi
    mount --rbind "$1" {_STAGE}/$n; n=$((n + 1)); shift
done; shift; exec "$@"
"""


@dataclass(frozen=True)
class World:
    """`files` are copied in and `mounts` are shown read-only, each by its path inside.

    `private` paths of this machine are hidden even if they lie among the system's programs. `port` is the one
    that the owner serves.
    """

    environment: Mapping[str, str] = field(default_factory=dict)
    files: Mapping[str, bytes] = field(default_factory=dict)
    mounts: Mapping[str, Path] = field(default_factory=dict)
    private: Sequence[Path] = ()
    port: int = 0


def runs_as_nobody() -> bool:
    return os.geteuid() == 0


def find_bubblewrap() -> str:
    if sys.platform != "linux":
        raise Unfinished("agents need Linux. Use a Linux virtual machine or WSL 2.")
    if not (program := shutil.which("bwrap")) or not Path(PYTHON).exists():
        raise Unfinished(f"agents need bubblewrap and {PYTHON}. Install them: {INSTALL}")
    return program


def command_line(world: World, as_descriptor: Callable[[bytes], int]) -> list[str]:
    """All but the command itself. The options go through a descriptor, so that the agent cannot read them."""
    program = Path(find_bubblewrap()).resolve()
    paths = dict.fromkeys([program, *world.mounts.values()])
    staged = [path for path in paths if runs_as_nobody() and not _is_within_reach(path)]
    source = {path: f"{_STAGE}/{staged.index(path)}" if path in staged else str(path) for path in paths}
    options = [*_ISOLATE, *_system(world.private)]
    for folder in SCRATCH:
        options += ["--size", str(SCRATCH_BYTES), "--tmpfs", folder]
    for inside, content in (_IDENTITY | dict(world.files)).items():
        mode = "0755" if inside.startswith(COMMANDS) else "0644"
        options += ["--perms", mode, "--file", str(as_descriptor(content)), inside]
    for inside, path in sorted(world.mounts.items()):
        options += ["--ro-bind", source[path], inside]
    usual = {
        "HOME": HOME,
        "USER": "agent",
        "SHELL": "/bin/bash",
        "LANG": "C.UTF-8",
        "PATH": f"{COMMANDS}:/usr/bin:/bin",
    }
    for name, value in (usual | dict(world.environment)).items():
        options += ["--setenv", name, value]
    options += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", WORKSPACE]
    packed = as_descriptor(b"".join(os.fsencode(option) + b"\0" for option in options))
    staging = ["unshare", "--mount", "sh", "-c", _STAGE_PATHS, "sh", *map(str, staged), "--"] if staged else []
    return [*staging, *(_AS_NOBODY if runs_as_nobody() else []), source[program], "--args", str(packed)]


def explain_failure(said: str) -> Unfinished:
    if "Unknown option" in said:
        advice = "Install bubblewrap 0.8 or later."
    elif "RTM_NEWADDR" in said or "uid map" in said:
        advice = (
            "On Ubuntu, AppArmor forbids it. Allow it: sudo apt install apparmor-profiles && sudo apparmor_parser -r "
            "/usr/share/apparmor/extra-profiles/bwrap-userns-restrict"
        )
    else:
        advice = "It needs user namespaces, which most containers forbid: use the host or a virtual machine."
    return Unfinished(f"the agents' sandbox cannot start ({said.strip()[-300:]}). {advice}")


def _system(private: Sequence[Path]) -> Iterator[str]:
    shown = [place for place in _SYSTEM if place.exists() and not place.is_symlink()]
    for place in _SYSTEM:
        if place in shown:
            yield from ("--ro-bind", str(place), str(place))
        elif place.is_symlink():
            yield from ("--symlink", str(place.readlink()), str(place))
    real = {path.resolve() for path in private if path.is_dir()}
    covered = {path for path in real if any(place in path.parents for place in shown)}
    for path in sorted(covered):
        if covered.isdisjoint(path.parents) and (not runs_as_nobody() or _is_within_reach(path)):
            yield from ("--tmpfs", str(path), "--remount-ro", str(path))


def _is_within_reach(path: Path) -> bool:
    return all(folder.stat().st_mode & stat.S_IXOTH for folder in path.parents)
