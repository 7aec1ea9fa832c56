"""Limits which files a process can reach. See the kernel's Documentation/userspace-api/landlock.rst."""

import os
import stat
import struct

from misstep.sandbox.command import Access
from misstep.sandbox.kernel import checked, libc, syscall

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _PATH_BENEATH = 1

_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR = 1, 1 << 1, 1 << 2, 1 << 3
_REMOVE_FILE, _MAKE_FILE, _TRUNCATE = 1 << 5, 1 << 8, 1 << 14
_ON_FILES = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE
_READ = _EXECUTE | _READ_FILE | _READ_DIR
_WRITE = _READ_FILE | _READ_DIR | _WRITE_FILE | _TRUNCATE | _MAKE_FILE | _REMOVE_FILE

_RIGHTS_BY_VERSION = {1: 13, 2: 14, 3: 15, 4: 15}
_RIGHTS_SINCE_VERSION_5 = 16


def version() -> int:
    return syscall("Landlock", _CREATE_RULESET, None, 0, _ASK_VERSION)


def make_ruleset(access: Access) -> int:
    """A file descriptor for rules that deny every file right the kernel knows, but for `access`."""
    handled = (1 << _RIGHTS_BY_VERSION.get(version(), _RIGHTS_SINCE_VERSION_5)) - 1
    ruleset = syscall("Landlock", _CREATE_RULESET, struct.pack("=Q", handled), 8, 0)
    for paths, rights in (access.read, _READ), (access.write, _WRITE):
        for path in paths:
            target = os.open(path, os.O_PATH)
            allowed = rights & handled & (-1 if stat.S_ISDIR(os.fstat(target).st_mode) else _ON_FILES)
            syscall("Landlock", _ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", allowed, target), 0)
            os.close(target)
    return ruleset


def enforce(ruleset: int) -> None:
    checked(libc.syscall(_RESTRICT_SELF, ruleset, None), "Landlock")
