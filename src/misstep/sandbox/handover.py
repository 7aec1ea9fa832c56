"""The first program in an agent's sandbox. The system's Python runs this text, so it needs only the standard library.

Before the agent starts, it hands the owner the sandbox's one port, its workspace and its first process. The owner
can then serve the port, end everything and read the answer, with no file or socket shared with the machine.
"""

import os
import resource
import signal
import socket
import sys

MAX_THREADS = 1024

if __name__ == "__main__":
    channel, port, *command = sys.argv[1:]
    with socket.socket(fileno=int(channel)) as owner, socket.create_server(("127.0.0.1", int(port))) as listener:
        socket.send_fds(owner, [b"!"], [listener.fileno(), os.open(".", os.O_RDONLY), os.pidfd_open(1)])
    most = resource.getrlimit(resource.RLIMIT_NPROC)[1]
    most = MAX_THREADS if most == resource.RLIM_INFINITY else min(most, MAX_THREADS)
    resource.setrlimit(resource.RLIMIT_NPROC, (most, most))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # If memory runs out, the kernel ends the agent and not the user's other programs.
    with open("/proc/self/oom_score_adj", "w") as score:  # noqa: PTH123 - pathlib is slow to import
        score.write("1000")
    for ignored_by_python in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(command[0], command)
