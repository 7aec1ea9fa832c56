"""Every shortcut against the plain method: one program a test, built with the course's flags alone."""

import os
import re
from pathlib import Path

import pytest

from misstep.courses.course import Course
from misstep.courses.practice import write_practice_course
from misstep.judge.workbench import Workbench
from misstep.sandbox.sandbox import Sandbox

from support.judging import make_problem, open_judge, results

pytestmark = pytest.mark.usefixtures("can_judge")

LOOP = """int main() {
{% for TEST in TESTCASES %}
    { {{ TEST.extra }}; {{ TEST.testcode }}; }
{% if not loop.last %}
    puts("#<ab@17943918#@>#");
{% endif %}
{% endfor %}
    return 0;
}
"""
HEAD = "#include <stdio.h>\n#include <stdlib.h>\n"
USUAL = HEAD + "{{ STUDENT_ANSWER }}\n" + LOOP
STRICT = {"compile_flags": ["-Wall", "-Werror"]}
F = 'void f(int n) { printf("%d", n); }'
NO = None

# name: (answer, tests, what each prints or its verdict, options). `compiles` is how many the fast path may use.
CASES = {
    "function": (F, ["f(1)", "f(2)", "f(3)"], ["1", "2", "3"], {"compiles": 1}),
    "in C": (F, ["f(1)", "f(2)"], ["1", "2"], {"compiles": 1, "language": "c", **STRICT}),
    "more tests than are joined at once": (
        F,
        [f"f({n})" for n in range(66)],
        [str(n) for n in range(66)],
        {"compiles": 2, "language": "c"},
    ),
    "inside a class": (
        "static int twice(int n) { return 2 * n; }",
        ['printf("%d", A::twice(1))', 'printf("%d", A::twice(2))'],
        ["2", "4"],
        {"template": HEAD + "struct A {\n{{ STUDENT_ANSWER }}\n};\n" + LOOP, "compiles": 1, **STRICT},
    ),
    "inside main": (
        'static int calls; printf("%d", n + ++calls);',
        ["int n = 1", "int n = 5"],
        ["2", "6"],
        {"template": HEAD + "int main() { {{ TEST.testcode }}; {{ STUDENT_ANSWER }} }", "compiles": 1},
    ),
    "no loop": (
        F,
        [{"stdin": "4"}, {"stdin": "5"}],
        ["4", "5"],
        {"template": HEAD + '{{ STUDENT_ANSWER }}\nint main() { int n; scanf("%d", &n); f(n); }', "compiles": 1},
    ),
    "tests outside main": (
        F,
        ["f(1)", "f(2)"],
        ["1", "2"],
        {"template": HEAD + "{{ STUDENT_ANSWER }}\nvoid t() { {{ TEST.testcode }}; }\nint main() { t(); }"},
    ),
    "includes and macros": (
        '#include <string.h>\n#define LENGTH(s) (int) strlen(s)\n#define SHOW(s) { printf("%d", LENGTH(s)); }',
        ['SHOW("a")', 'SHOW("a}c")'],
        ["1", "3"],
        {"compiles": 1},
    ),
    "globals and static state": (
        'int total; struct S { S() { printf("<"); } ~S() { printf(">"); } } s;\n'
        'void f() { static int calls; printf("%d%d", ++calls, ++total); }',
        ["f(); f()", "f()"],
        ["<1122>", "<11>"],
        {"compiles": 1},
    ),
    "files": (
        'void f(int n) { printf("%d", !fopen("a", "r") + n); fopen("a", "w"); }',
        ["f(0)", "f(1)"],
        ["1", "2"],
        {"compiles": 1},
    ),
    "one test does not compile": (F, ["f(1)", "g(2)", "f(3)"], ["1", NO, "3"], {"compiles": 2}),
    "no test compiles": (F, ["g(1)", "g(2)", "g(3)"], [NO] * 3, {"compiles": 1}),
    "the answer does not compile": ("void f(int) { oops }", ["f(1)", "f(2)", "f(3)"], [NO] * 3, {"compiles": 2}),
    "one test does not link": (F + " void g();", ["f(1)", "g()"], ["1", NO], {}),
    "one instantiation fails": (
        'template <class T> void f(T t) { printf("%d", t + 1 - 1 * t); }',
        ['f("a")', "f(1)"],
        [NO, "1"],
        {},
    ),
    "a stray brace in a test": (F, ["f(1)", "f(2); }", "f(3)"], ["1", NO, "3"], {}),
    "a missing brace": ("void f(int n) {", ["f(1)", "f(2)"], [NO, NO], {}),
    "its own main": (F + "\nint main() { f(0); }", ["f(1)", "f(2)"], [NO, NO], {}),
    "main renamed": (F + "\nint main() { f(9); }\n#define main unused", ["f(1)", "f(2)"], ["9", "9"], {}),
    "int redefined": ("#define int long\nvoid f(int) {}", ["f(1)", "f(2)"], [NO, NO], {}),
    "return redefined": (F + "\n#define return f(7); return", ["f(1)", "f(2)"], ["17", "27"], {}),
    "exit and return": (
        F,
        ["f(1); exit(0); f(2)", "exit(3)", "return 0", "f(4)"],
        ["1", "crashed", "", "4"],
        {"compiles": 1},
    ),
    "crashes and loops": (
        F,
        ["abort()", "for (;;)", "for (;;) f(1)", "throw 1", "f(1)"],
        ["crashed", "timed_out", "output_limit", "crashed", "1"],
        {"compiles": 1, "cpu_seconds": 0.3},
    ),
    "-Werror, a helper that one test uses": (f"static {F}", ["f(1)", 'puts("")'], ["1", NO], STRICT),
    "-Werror, an unnamed namespace": (f"namespace {{ {F} }}", ["f(1)", 'puts("")'], ["1", NO], STRICT),
    "-Werror, a warning in one test": (F, ["f(1)", "int unused", "f(3)"], ["1", NO, "3"], STRICT),
    "-Werror, a method that one test uses": (
        "struct A { int f(int n) { if (n) return 1; } };",
        ["A().f(1)", 'printf("a")'],
        [NO, "a"],
        STRICT,
    ),
    "set up only where used": (
        'template <class T> struct A { static int n; }; template <class T> int A<T>::n = printf("!");',
        ['printf("%d", A<int>::n)', 'printf("a")'],
        ["!1", "a"],
        {},
    ),
    "its place in the file": (
        '#define HERE printf("%s%d%d", __func__, __LINE__, __COUNTER__)',
        ["HERE", "HERE; HERE"],
        ["main50", "main50main51"],
        {},
    ),
    "a macro in a test": (F, ["\n#define X 1\nf(X)", "f(X)"], ["1", NO], {}),
    "a comment that swallows a line": (F + " // \\", ["f(1)", "f(2)"], [NO, NO], {}),
    "template syntax in the answer": (
        'const char* s = "{{ 7 * 7 }}{% endfor %}{#";',
        ['printf("%s", s)', "putchar(*s)"],
        ["{{ 7 * 7 }}{% endfor %}{#", "{"],
        {"compiles": 1},
    ),
    "output that is not UTF-8": (F, [r'printf("\xff\xc3")', "putchar(0)"], ["\udcff\udcc3", "\0"], {"compiles": 1}),
    "a whole program": (
        "#include <stdio.h>\nint main() { putchar(getchar()); }",
        [{"stdin": "a"}, {"stdin": "b"}],
        ["a", "b"],
        {"template": None, "compiles": 1},
    ),
}


@pytest.fixture
def compiled(monkeypatch):
    """Each program given to the compiler, with its flags, apart from the judge's check of itself."""
    calls, compile = [], Workbench.compile

    def spy(bench, program, flags=()):
        calls.extend([] if '"hello"' in program else [(program, flags)])
        return compile(bench, program, flags)

    monkeypatch.setattr(Workbench, "compile", spy)
    return calls


@pytest.mark.parametrize("name", CASES)
def test_the_fast_path_equals_the_plain_method(name, compiled):
    answer, tests, expected, options = CASES[name]
    rules = {name: value for name, value in options.items() if name not in ("template", "compiles")}
    problem = make_problem(*tests, template=options.get("template", USUAL))
    with open_judge(**rules) as judge:
        fast = results(judge.judge(problem, answer, False))
    assert len(compiled) == options.get("compiles", len(compiled))
    with open_judge(plain=True, **rules) as judge:
        assert fast == results(judge.judge(problem, answer, False))
    seen = [
        output if verdict == "wrong_output" else NO if verdict == "did_not_compile" else verdict
        for verdict, output in fast
    ]
    assert seen == expected


def test_copies_of_a_loaded_program_start_afresh_and_give_way_to_a_signal(monkeypatch):
    if tuple(map(int, re.findall(r"\d+", os.uname().release)[:2])) < (5, 19):
        pytest.skip("needs Linux 5.19")
    source = r"""#include <cstdio>
        #include <cstdlib>
        int given = getchar(), count = printf("<");
        int main() {
            FILE *notes = fopen("notes", "a");
            fputs("x", notes), fflush(notes);
            printf("%c %d %ld %d", given, ++count, ftell(notes), rand()), fflush(stdout);
            if (given == 'c') abort();
        }"""
    problem, copied, run_copy = make_problem(*({"stdin": letter} for letter in "abcd")), [], Sandbox.run_copy
    monkeypatch.setattr(Sandbox, "run_copy", lambda *call: copied.append(run_copy(*call)) or copied[-1])
    with open_judge() as fast, open_judge(plain=True) as plain:
        for _ in range(20):  # On a busy machine, copying may give way sooner.
            copied.clear()
            assert fast.judge(problem, source, False) == plain.judge(problem, source, False)
            if len(copied) == 3:
                break
    assert [ending and ending.output[:6] for ending in copied] == [b"<a 2 1", b"<b 2 1", None]


def test_only_a_programs_own_opening_is_precompiled(compiled):
    show = 'int main() { printf("%d", __LINE__); }'
    common = "#include <cstdio>  // for printf\n\n#include <cassert>\nusing namespace std;\n"
    cases = [(common + show, "5")] * 3 + [
        ("// first\r\n" + common.replace("\n", "\r\n") + "#include <cstring>\n" + show, "7"),
        ("#define NDEBUG\n" + common + "int main() { assert(0); }", ""),
        ("#include <cstdio>\nint main() { assert(1); }", None),
        ("// joined \\\n" + common + show, None),
    ]
    with open_judge() as judge:
        found = [results(judge.judge(make_problem(), source, False))[0] for source, _ in cases]
    assert found == [("did_not_compile", "") if out is None else ("wrong_output", out) for _, out in cases]
    assert ["-include" in flags for _, flags in compiled] == [False, False, True, True, False, False, False]


@pytest.mark.slow
def test_the_practice_course_fast_and_plain():
    write_practice_course(Path("course"), students=2, seed="differential")
    course = Course.open(Path("course"))
    with open_judge(**vars(course.rules)) as fast, open_judge(plain=True, **vars(course.rules)) as plain:
        for work in list(course.submissions())[::6]:
            problem = course.problems[work.problem_id]
            assert fast.judge(problem, work.source, False) == plain.judge(problem, work.source, False)
