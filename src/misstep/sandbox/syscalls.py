"""The numbers of the system calls that the filter names, from the Linux headers."""

from typing import NamedTuple


class Architecture(NamedTuple):
    audit_id: int
    numbers: dict[str, int]


def _table(pairs: str) -> dict[str, int]:
    return {name: int(number) for name, number in (pair.split("=") for pair in pairs.split())}


_X86_64 = """
    read=0 write=1 open=2 close=3 stat=4 fstat=5 lstat=6 poll=7 lseek=8 mmap=9 mprotect=10 munmap=11
    brk=12 rt_sigaction=13 rt_sigprocmask=14 rt_sigreturn=15 pread64=17 pwrite64=18 readv=19
    writev=20 access=21 pipe=22 select=23 sched_yield=24 mremap=25 madvise=28 dup=32 dup2=33
    pause=34 nanosleep=35 getitimer=36 alarm=37 setitimer=38 getpid=39 clone=56 fork=57 vfork=58
    execve=59 exit=60 wait4=61 kill=62 uname=63 fcntl=72 fsync=74 fdatasync=75 ftruncate=77
    getcwd=79 rename=82 creat=85 unlink=87 readlink=89 umask=95 gettimeofday=96 getrlimit=97
    getrusage=98 sysinfo=99 times=100 getuid=102 getgid=104 geteuid=107 getegid=108 getppid=110
    rt_sigsuspend=130 sigaltstack=131 arch_prctl=158 gettid=186 time=201 futex=202
    sched_getaffinity=204 getdents64=217 set_tid_address=218 restart_syscall=219 fadvise64=221
    clock_gettime=228 clock_getres=229 clock_nanosleep=230 exit_group=231 tgkill=234 openat=257
    newfstatat=262 unlinkat=263 renameat=264 readlinkat=267 faccessat=269 pselect6=270 ppoll=271
    set_robust_list=273 dup3=292 pipe2=293 prlimit64=302 renameat2=316 getrandom=318 statx=332
    rseq=334 faccessat2=439 sendmsg=46 prctl=157 seccomp=317
"""
_AARCH64 = """
    getcwd=17 dup=23 dup3=24 fcntl=25 unlinkat=35 renameat=38 ftruncate=46 faccessat=48 openat=56
    close=57 pipe2=59 getdents64=61 lseek=62 read=63 write=64 readv=65 writev=66 pread64=67
    pwrite64=68 pselect6=72 ppoll=73 readlinkat=78 newfstatat=79 fstat=80 fsync=82 fdatasync=83
    exit=93 exit_group=94 set_tid_address=96 futex=98 set_robust_list=99 nanosleep=101 getitimer=102
    setitimer=103 clock_gettime=113 clock_getres=114 clock_nanosleep=115 sched_getaffinity=123
    sched_yield=124 restart_syscall=128 kill=129 tgkill=131 sigaltstack=132 rt_sigsuspend=133
    rt_sigaction=134 rt_sigprocmask=135 rt_sigreturn=139 times=153 uname=160 getrlimit=163
    getrusage=165 umask=166 gettimeofday=169 getpid=172 getppid=173 getuid=174 geteuid=175
    getgid=176 getegid=177 gettid=178 sysinfo=179 brk=214 munmap=215 mremap=216 clone=220 execve=221
    mmap=222 fadvise64=223 mprotect=226 madvise=233 wait4=260 prlimit64=261 renameat2=276
    getrandom=278 statx=291 rseq=293 faccessat2=439 sendmsg=211 prctl=167 seccomp=277
"""

ARCHITECTURES = {
    "x86_64": Architecture(0xC000003E, _table(_X86_64)),
    "aarch64": Architecture(0xC00000B7, _table(_AARCH64)),
}
