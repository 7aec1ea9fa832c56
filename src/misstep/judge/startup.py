"""A few lines linked in before `main`, which set the stack and pick one of a joined program's tests.

What the loader leaves on the stack differs by processor and C library. Clearing it makes a program that
reads an unset variable do the same everywhere; soiling it exposes that program.
"""

MOST_PROGRAMS = 64
LINK_FLAG = "-Wl,--wrap=main"
COMPILE_FLAGS = ("-O2", "-fPIE", "-fno-stack-protector")

_OTHER_MAINS = [f"misstep_main_{place}" for place in range(1, MOST_PROGRAMS)]

# The last call is a jump, so `main` gets the frame that it would have had, on the stack just written.
SOURCE = f"""
typedef int entry(int, char **, char **);
entry __real_main, {", ".join(f"{name} __attribute__((weak))" for name in _OTHER_MAINS)};
const unsigned long __stack_chk_guard = 0x5b6d7f193b4d5f71UL;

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


def environment(choice: int, *, soiled: bool, idle: bool) -> dict[str, str]:
    """It must come first in the program's environment. An `idle` program ends where `main` would begin."""
    return {"T": chr(ord("0") + choice) + ("i" if idle else "s" if soiled else "c")}
