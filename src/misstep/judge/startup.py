"""A few lines linked in before `main`, which make copies, set the stack and pick one of a joined program's tests.

What the loader leaves on the stack differs by processor and C library. Clearing it makes a program that
reads an unset variable do the same everywhere; soiling it exposes that program.
"""

from misstep.sandbox.command import AS_A_SIBLING, SET_DEATH_SIGNAL, SIGKILL

MOST_PROGRAMS = 64
LINK_FLAG = "-Wl,--wrap=main"
COMPILE_FLAGS = ("-O2", "-fPIE", "-fno-stack-protector")

_OTHER_MAINS = [f"misstep_main_{place}" for place in range(1, MOST_PROGRAMS)]

# The last call is a jump, so `main` gets the frame that it would have had, on the stack just written.
SOURCE = f"""
#include <sys/syscall.h>
long syscall(long, ...);
typedef int entry(int, char **, char **);
entry __real_main, {", ".join(f"{name} __attribute__((weak))" for name in _OTHER_MAINS)};
const unsigned long __stack_chk_guard = 0x5b6d7f193b4d5f71UL;

static void make_copies(int count, char **words, char **environment) {{
    char *order = environment[0] + 2;
    long copy = 0, choice;
    if (order[2] != '*') return;
    do choice = syscall(SYS_kill, copy, 0L);
    while ((copy = syscall(SYS_clone, {AS_A_SIBLING}L, 0L, 0L, 0L, 0L)));
    syscall(SYS_prctl, {SET_DEATH_SIGNAL}L, {SIGKILL}L);
    order[0] += choice;
    order[2] = '1';
}}
__attribute__((section(".preinit_array"), used)) static void (*const before_all)(int, char **, char **) = make_copies;

int __wrap_main(int count, char **words, char **environment) {{
    static entry *const mains[] = {{__real_main, {", ".join(_OTHER_MAINS)}}};
    const char *order = words[count + 1] + 2;
    if (order[1] == 'i') return 0;
    unsigned long fill = order[1] == 's' ? 0x5a5a5a5a5a5a5a5aUL : 0;
    volatile unsigned long stack[1 << 14];
    for (unsigned place = fill ? 0 : 7 << 11; place < 1 << 14; place++) stack[place] = fill;
    return mains[order[0] - '0'](count, words, environment);
}}
"""


def environment(choice: int | None, *, soiled: bool, idle: bool) -> dict[str, str]:
    """It must come first. With no `choice` the program makes copies. An `idle` one ends where `main` would begin."""
    mode = "i" if idle else "s" if soiled else "c"
    return {"T": f"0{mode}*" if choice is None else f"{chr(ord('0') + choice)}{mode}1"}
