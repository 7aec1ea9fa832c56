import pytest
from hypothesis import given
from hypothesis import strategies as st

from misstep.core.prompts import fenced
from misstep.programming.extraction import extract_code, extract_number
from misstep.programming.syntax import MAX_CODE_CHARS, features

from support.judging import make_problem

CODE = "int f() {\n    return 1;\n}"
MAIN = "int main() { return f(); }"
LOOP = "int main() {\n{% for TEST in TESTCASES %}\n { {{ TEST.testcode }}; }\n{% endfor %}\n}\n"
HEAD = "#include <cstdio>\nusing namespace std;\nstruct Node { int value; };\nint given(int n) { return n; }\n"
WHOLE = make_problem()
TEMPLATED = make_problem("f();", template=HEAD + "{{ STUDENT_ANSWER }}\n" + LOOP)
IN_A_CLASS = make_problem(
    "Box().f();", template=HEAD + "class Box {\n int size;\npublic:\n Box() {}\n{{ STUDENT_ANSWER }}\n};\n" + LOOP
)
IN_A_FUNCTION = make_problem(
    "g(1);", template="int g(int n) {\n int sum = 0;\n{{ STUDENT_ANSWER }}\n return sum;\n}\n" + LOOP
)


@pytest.mark.parametrize(
    "reply",
    [
        *(f"```{tag}\n{CODE}\n```" for tag in ("", "cpp", "c++", "C", " CPP", "text", 'cpp title="a.cpp"')),
        CODE,
        f"~~~cpp\n{CODE}\n~~~",
        f"```cpp\n{CODE}```",
        f"Here it is: ```cpp\n{CODE}\n```\nDone.",
        f"Cut off:\n```cpp\n{CODE}",
        f"A draft:\n```cpp\nint g();\n```\nFinal:\n```cpp\n{CODE}\n```",
        f"```cpp\n{CODE}\n```\nIt prints:\n```\n1 2 3\n```",
        f"```cpp\n{CODE}\n```\nTo use it:\n```cpp\n{MAIN}\n```",
        f"<think>\n```cpp\nint g();\n</think>\n```\n{CODE}\n```",
        f"So.\n```cpp\nint g();\n```\n</think>\n```\n{CODE}\n```",
        f"Here is what the student would write:\n\n{CODE}\n\nIt fails, because of the 1.",
        f"Code:\n{CODE}",
        f"```cpp\n{CODE}\n```\nThe mistake is here:\n```cpp\nreturn 1;\n```",
        f"```cpp\nint f() {{ return 2; }}\n```\nOn second thoughts:\n```cpp\n{CODE}\n```",
        f"```cpp\n{CODE}\n\n{MAIN}\n```",
        f"```cpp\n{HEAD}\n{CODE}\n{MAIN}\n```",
        f"```cpp\n{HEAD.replace('int n', 'int  other')}\n{CODE}\n{LOOP}```",
        "\nand\n".join(map(fenced, [TEMPLATED.template, CODE, TEMPLATED.template])),
    ],
)
def test_the_answer_is_found(reply):
    assert extract_code(reply, TEMPLATED) == CODE


@pytest.mark.parametrize(
    ("problem", "code", "reply"),
    [
        (IN_A_CLASS, CODE, IN_A_CLASS.template.replace("{{ STUDENT_ANSWER }}", CODE)),
        (IN_A_CLASS, CODE, f"class Box {{\n int size;\npublic:\n{CODE}\n}};"),
        (IN_A_CLASS, CODE, f"#include <cstdio>\nusing namespace std;\n{CODE}\n{MAIN}"),
        (IN_A_FUNCTION, "sum += n;", "int g(int n) {\n int sum = 0;\n sum += n;\n return sum;\n}"),
    ],
)
def test_a_repeated_class_or_function_is_unwrapped(problem, code, reply):
    assert extract_code(fenced(reply), problem) == code


@pytest.mark.parametrize(
    ("problem", "code"),
    [
        (
            TEMPLATED,
            f'// not int main\n#include <cstdio>\nusing namespace std;\nconst char* s = "int main() {{}}";\n{CODE}',
        ),
        (TEMPLATED, f"int given(double n) {{ return 0; }}\nstruct Node;\nint mainly() {{ return 0; }}\n{CODE}"),
        (TEMPLATED, "int f() { int a[1][1] = {{1}}; return a[0][0] % 2; }"),
        (IN_A_CLASS, f"private:\n struct Node {{ int other; }};\n int given(int n) {{ return 0; }}\npublic:\n{CODE}"),
        (IN_A_FUNCTION, "if (n) sum = 1;\nreturn sum;"),
    ],
)
def test_code_that_fits_its_template_is_left_alone(problem, code):
    assert extract_code(fenced(code), problem) == code


def test_an_answer_in_several_blocks_is_joined():
    helper, user = "int twice(int n) { return 2 * n; }", "int f() { return twice(1); }"
    reply = "\nand\n".join(map(fenced, ["int unused() { return 0; }", helper, user]))
    assert extract_code(reply, TEMPLATED) == f"{helper}\n{user}"


@pytest.mark.parametrize(
    ("reply", "number"),
    [
        ("3", 3),
        ("**3**\n\nTest 4 is easy.", 3),
        ("Tests 0 and 1 are easy, so: Test 7.", 7),
        ("<think>2</think>```\n5\n```", 5),
        ("-1", -1),
        ("about 2.5", None),
        ("9" * 5000, None),
    ],
)
def test_the_number_of_a_test_is_found(reply, number):
    assert extract_number(reply) == number


def test_a_whole_program_is_preferred_to_a_later_excerpt():
    assert extract_code(f"```c\n{MAIN}\n```\nThe mistake:\n```c\nreturn f();\n```", WHOLE) == MAIN


@pytest.mark.parametrize("reply", ["", " \n", "I cannot help with that.", "```cpp\n```", f"<think>```\n{CODE}\n```"])
def test_no_code(reply):
    assert extract_code(reply, TEMPLATED) is None


@given(st.lists(st.sampled_from(["`", "```", "~~~", "\n", "\r\n", " ", "x;", "\udcff", "<think>", "</think>"])))
def test_fenced_code_comes_back_to_the_byte(pieces):
    code = "int x;" + "".join(pieces)
    assert extract_code(fenced(code, "cpp"), WHOLE) == code


@pytest.mark.parametrize("piece", ["`", "```\n", " ", ". ", "~", "```a\n" + " " * 50, "\n", "; ", "main "])
def test_a_degenerate_reply_is_read_in_one_pass(piece):
    assert len(extract_code("```\n" + piece * (400_000 // len(piece)) + "x", WHOLE) or "") < 400_005
    assert len(extract_code(piece * (400_000 // len(piece)) + "x", WHOLE) or "") < 400_005


@pytest.mark.parametrize(
    "piece", ["(", "{", 'R"(', "f(", "x = ", '"', "/* ", "if (a) ", "the code; ", "{% ", "struct a {"]
)
def test_code_at_the_size_limit_is_parsed_whatever_it_holds(piece):
    code = piece * (MAX_CODE_CHARS // len(piece) - 2) + ";"
    assert extract_code(code, TEMPLATED)
    assert features(code)
