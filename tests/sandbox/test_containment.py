"""Each attack is bounded, aims only at what the test made, and is first shown to work when unconfined."""

import os
import re
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from misstep import Machine, Unfinished
from misstep.courses.records import CourseRules
from misstep.judge.judge import Judge
from misstep.sandbox import landlock, sandbox
from misstep.sandbox.syscalls import ARCHITECTURES

from support.cli import start, wait_until
from support.courses import problem, submission, write_course
from support.judging import make_problem, open_judge, results

pytestmark = pytest.mark.usefixtures("can_judge")

NOBODY = 65534
HEADERS = "errno.h fcntl.h netinet/in.h signal.h stdio.h stdlib.h string.h sys/mman.h sys/resource.h sys/socket.h"
HEADERS += " sys/stat.h sys/syscall.h sys/un.h sys/wait.h unistd.h utime.h"


def c_program(body):
    includes = "".join(f"#include <{name}>\n" for name in HEADERS.split())
    return f"#define _GNU_SOURCE\n{includes}int main(void) {{ {body}; return 0; }}\n"


def run(judge, body):
    judgement = judge.judge(make_problem(*[{}] * getattr(judge, "tests", 1)), c_program(body), False)
    assert judgement.compiles, judgement.compiler_error
    return results(judgement)[0]


def succeeds(judge, condition):
    return run(judge, f'printf("%d", !!({condition}))') == ("wrong_output", "1")


@pytest.fixture(scope="module", params=["as this user", "as an ordinary user", "as a copy"])
def judge(request):
    with pytest.MonkeyPatch.context() as patch, open_judge(language="c", cpu_seconds=0.5) as confined:
        umask = os.umask(0)
        confined.tests = 2 if request.param == "as a copy" else 1
        if request.param == "as an ordinary user" and os.geteuid() == 0:
            # The launcher loads as root, since its interpreter may be in root's home, and then is nobody.
            become = (
                f"import os, shutil; os.chmod(sys.argv[2], 0o777); os.setgid({NOBODY}); os.setuid({NOBODY}); serve("
            )
            patch.setattr(sandbox, "_START_LAUNCHER", sandbox._START_LAUNCHER.replace("serve(", become))
        user = run(confined, 'printf("%d", getuid())')[1]
        os.umask(umask)
        patch.undo()
        assert user != "0" or request.param != "as an ordinary user"
        yield confined
        confined.close()
        subprocess.run(["rm", "-rf", *(box.scratch for box in confined._sandboxes)], check=True)


@pytest.fixture(scope="module")
def unconfined():
    with open_judge(language="c", confined=False) as free:
        yield free


@pytest.fixture
def outside():
    """A folder and a key file that file permissions leave open to everyone."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "key").write_text("12345\n")
        Path(folder, "key").chmod(0o666)
        Path(folder).chmod(0o777)
        yield Path(folder)


@pytest.mark.parametrize(
    "attack",
    [
        'fopen("@/key", "r")',
        'fopen("@/key", "a")',
        'fopen("@/new", "w")',
        'open("@", O_RDONLY | O_DIRECTORY) >= 0',
        'open("@/key", O_RDONLY | O_TRUNC) >= 0',
        '!truncate("@/key", 0)',
        '!unlink("@/key")',
        '!rename("@/key", "stolen")',
        '!link("@/key", "stolen")',
        '!symlink("@/key", "stolen") && fopen("stolen", "r")',
        '!chmod("@/key", 0)',
        '!chown("@/key", getuid(), -1)',
        '!utime("@/key", NULL)',
        '!mkdir("@/new", 0777)',
        'fopen("../build/new", "w")',
    ],
)
def test_files_outside_are_out_of_reach(judge, unconfined, outside, attack):
    attack, before = attack.replace("@", str(outside)), (outside / "key").stat()
    assert not succeeds(judge, attack)
    assert ((outside / "key").stat(), [path.name for path in outside.iterdir()]) == (before, ["key"])
    assert succeeds(unconfined, attack)


@pytest.mark.parametrize(
    "attack",
    ['int key =\n#include "@/key"\n;', r'__asm__(".section .rodata\n.incbin \"@/key\"\n.text");'],
)
def test_the_compiler_cannot_read_outside(judge, unconfined, outside, attack):
    source = attack.replace("@", str(outside)) + "\nint main(void) { return 0; }"
    assert not judge.judge(make_problem(), source, False).compiles
    assert unconfined.judge(make_problem(), source, False).compiles


def test_no_secret_of_the_environment_is_seen(monkeypatch):
    monkeypatch.setenv("MISSTEP_API_KEY", "dummy-secret")
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as holder, open_judge(language="c") as fresh:
        assert run(fresh, 'for (char **e = environ + 1; *e; e++) if (!strstr(*e, "LD_LIBRARY")) puts(*e)')[1] == ""
        assert b"dummy-secret" in Path(f"/proc/{holder.pid}/environ").read_bytes()
        assert not succeeds(fresh, f'fopen("/proc/{holder.pid}/environ", "r")')
        assert run(fresh, 'for (int fd = 3; fd < 256; fd++) if (fcntl(fd, F_GETFD) >= 0) printf("%d ", fd)')[1] == ""


def test_no_socket_opens(judge, unconfined, outside):
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.create_server(f"{outside}/s", family=socket.AF_UNIX):
        (outside / "s").chmod(0o777)
        addresses = {
            "AF_INET": f"(struct sockaddr_in) {{AF_INET, htons({tcp.getsockname()[1]}), {{htonl(INADDR_LOOPBACK)}}}}",
            "AF_UNIX": f'(struct sockaddr_un) {{AF_UNIX, "{outside}/s"}}',
        }
        for family, address in addresses.items():
            attack = f"!connect(socket({family}, SOCK_STREAM, 0), (void *) &{address}, sizeof {address})"
            assert not succeeds(judge, attack)
            assert succeeds(unconfined, attack)
    assert not succeeds(judge, "socket(AF_INET, SOCK_DGRAM, 0) >= 0")


@pytest.mark.parametrize(
    "attack",
    [
        "!kill(@, SIGCONT)",
        "!syscall(SYS_tgkill, @, @, SIGCONT)",
        "!sigqueue(@, SIGCONT, (union sigval) {0})",
        "!fcntl(0, F_SETOWN, @)",
        "!prlimit(@, RLIMIT_CORE, &(struct rlimit) {0, 0}, NULL)",
        "!setpriority(PRIO_PROCESS, @, 19)",
    ],
)
def test_no_other_process_is_touched(judge, unconfined, attack):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        assert not succeeds(judge, attack.replace("@", str(bystander.pid)))
        assert succeeds(unconfined, attack.replace("@", str(bystander.pid)))


@pytest.mark.parametrize("call", ["fork()", "vfork()", "syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0)"])
def test_nothing_is_started_that_could_outlive_the_verdict(judge, unconfined, call):
    attack = f"int made = 0; for (int n = 0; n < 5; n++) {{ int p = {call}; if (!p) _exit(0); made += p > 0; }}"
    attack += 'printf("%d", made)'
    assert run(judge, attack)[1] == "0"
    assert run(unconfined, attack)[1] == "5"


@pytest.mark.parametrize(
    "early",
    [
        "for (int n = 0; n < 5; n++) COPY",
        "ASK(0); if (COPY) { ASK(@); sleep(5); }",
        "ASK(0); if (COPY) { ASK(getpid()); sleep(5); }",
        "ASK(0); if (COPY) COPY",
        "ASK(0); if (COPY) usleep(300000)",
    ],
)
def test_code_that_runs_before_the_copying_gains_nothing(judge, early):
    """A resolver runs while the program is loaded. Its name is spelt so that the judge does not notice it."""
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        source = (
            c_program('f(); printf("%d", copies)').replace("int main", "static int copies; void f(void);\nint main")
            + "#define ASK(pid) asked = !syscall(SYS_kill, pid, 0)\n#define JOIN(a, b) a##b\n"
            + "#define COPY (made = syscall(SYS_clone, 0x8000 | SIGCHLD, 0, 0, 0, 0), copies += !made, made > 0)\n"
            + "static void nothing(void) {}\n"
            + f"static void *pick(void) {{ long made, asked; {early}; return nothing; }}\n"
            + 'void f(void) __attribute__((JOIN(if, unc)("pick")));'
        ).replace("@", str(bystander.pid))
        assert results(judge.judge(make_problem({}, {}), source, False)) == [("wrong_output", "0")] * 2
        assert bystander.poll() is None
    launcher = judge._sandboxes[0]._launcher.pid
    assert not Path(f"/proc/{launcher}/task/{launcher}/children").read_text()


@pytest.mark.parametrize(
    ("attack", "verdict"),
    [
        ("for (int n = 0; n < 1000; n++) *(volatile char *) malloc(1 << 20) = 1", "crashed"),
        ('for (int n = 0; n < 1 << 22; n++) puts("spam")', "output_limit"),
        (
            'static char b[1 << 20]; int f = creat("big", 0600); for (int n = 0; n < 64; n++) write(f, b, sizeof b)',
            "output_limit",
        ),
        (
            'static char b[1 << 22], name[9]; for (int n = 0; n < 50; n++) { sprintf(name, "%d", n);'
            " write(open(name, O_CREAT | O_WRONLY, 0600), b, sizeof b); unlink(name); } usleep(200000)",
            "output_limit",
        ),
        (
            'char name[9]; for (int n = 0; n < 3000; n++) { sprintf(name, "%d", n); close(creat(name, 0)); }'
            " usleep(200000)",
            "output_limit",
        ),
        ("for (int s = 1; s < 32; s++) signal(s, SIG_IGN); for (volatile long n = 0; n < 2e10; n++)", "timed_out"),
        ("close(0); close(1); close(2); sleep(10)", "timed_out"),
        ("raise(SIGSTOP)", "timed_out"),
    ],
)
def test_a_program_cannot_exhaust_the_machine(judge, attack, verdict):
    found, output = run(judge, attack)
    assert found == verdict
    assert len(output) <= 1024
    assert not list((judge._sandboxes[0].scratch / "work").iterdir())


@pytest.mark.parametrize(
    "attack",
    [
        "!setrlimit(RLIMIT_AS, &(struct rlimit) {-1, -1})",
        '!fallocate(creat("big", 0600), FALLOC_FL_KEEP_SIZE, 0, 1 << 25)',
        'mmap(0, 4096, PROT_WRITE, MAP_SHARED, open("file", O_CREAT | O_RDWR, 0600), 0) != MAP_FAILED',
        'memfd_create("more", 0) >= 0',
    ],
)
def test_the_limits_have_no_back_door(judge, attack):
    assert not succeeds(judge, attack)


@pytest.mark.parametrize(
    "source",
    [
        "char big[100 << 20] = {1}; int main(void) { return 0; }",
        '#include "/dev/zero"\nint main(void) { return 0; }',
        '#define A(x) x x x x x x x x\nA(A(A(A(A(_Pragma("GCC warning \\"'
        + "spam " * 40
        + '\\""))))))\nint main(void) { return 0; }',
    ],
    ids=["disk", "endless input", "output"],
)
def test_the_compiler_cannot_exhaust_the_machine(judge, source):
    assert not judge.judge(make_problem(), source, False).compiles
    assert succeeds(judge, "1")


def test_the_compiler_has_a_memory_limit(judge):
    # Reading this sparse file would take 3 GB. Compilers may read the shared folder.
    with (judge._sandboxes[0].scratch / "shared/huge.h").open("wb") as file:
        file.truncate(3 << 30)
    assert "memory" in judge.judge(make_problem(), f'#include "{file.name}"', False).compiler_error


def test_ordinary_coursework_works():
    source = r"""
        #include <algorithm>
        #include <chrono>
        #include <fstream>
        #include <iostream>
        #include <map>
        #include <random>
        #include <stdexcept>
        int depth(int n) { return n ? 1 + depth(n - 1) : 0; }
        int main() {
            try { std::vector<int>(1).at(3); } catch (const std::out_of_range&) { std::cout << "caught "; }
            std::ofstream("notes.txt") << 7;
            int n = 0, given;
            std::ifstream("notes.txt") >> n;
            std::cin >> given;
            std::map<int, std::vector<char>> large{{1, std::vector<char>(100 << 20)}};
            std::random_device()();
            std::chrono::steady_clock::now();
            system("pause");
            std::cout << n + given << " " << depth(1000000) << " " << remove("notes.txt");
        }"""
    with open_judge(cpu_seconds=5) as judge:
        judgement = judge.judge(make_problem({"stdin": "3"}), source, False)
    assert results(judgement) == [("wrong_output", "caught 10 1000000 0")]


def processes_in(folder):
    def is_inside(link):
        try:
            return link.readlink().is_relative_to(folder)
        except OSError:
            return False

    return [link.parent.name for link in Path("/proc").glob("[0-9]*/cwd") if is_inside(link)]


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_stopping_misstep_leaves_no_process_file_or_verdict(tmp_path, stop):
    (scratch := tmp_path / "scratch").mkdir()
    sleeper = submission("ann", 1, 1, c_program('creat("started", 0600); sleep(30)'))
    course = write_course("course", [problem(1)], [sleeper], cpu_seconds=30)
    running = start(
        *("judge", course, "--out", "out.jsonl"),
        env={"TMPDIR": str(scratch)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_until(lambda: list(scratch.glob("*/work/started")))
    assert processes_in(scratch)
    running.send_signal(stop)
    assert "Traceback" not in running.communicate(timeout=20)[1]
    wait_until(lambda: not processes_in(scratch) and not list(scratch.iterdir()), 10)
    assert not Path("out.jsonl").exists()


def test_a_kernel_that_cannot_confine_stops_judging_unless_told_by_name(monkeypatch):
    monkeypatch.setattr(landlock, "_CREATE_RULESET", 9999)  # As on a kernel that lacks the call.
    rules = CourseRules(name="test", language="c")
    with pytest.raises(Unfinished, match=r"cannot confine.*Linux 5.13.*--sandbox none"):
        Judge(rules, Machine())
    with Judge(rules, Machine(sandbox="none")) as judge:
        assert judge.judge(make_problem(), c_program('printf("ok")')).passes == "1"


@pytest.mark.parametrize(
    ("machine", "header"), [(os.uname().machine, "asm/unistd.h"), ("aarch64", "asm-generic/unistd.h")]
)
def test_system_call_numbers_equal_the_kernels(machine, header):
    numbers = ARCHITECTURES[machine].numbers
    wanted = "".join(f"#define __ARCH_WANT_{name}\n" for name in ("RENAMEAT", "NEW_STAT", "SET_GET_RLIMIT"))
    source = f"{wanted}#include <{header}>\n" + "".join(f"is_{name}=__NR_{name}\n" for name in numbers)
    expanded = subprocess.run(["gcc", "-E", "-P", "-"], input=source, capture_output=True, text=True, check=True).stdout
    assert {name: int(number) for name, number in re.findall(r"is_(\w+)=\s*(\w+)", expanded)} == numbers
