import pytest
from hypothesis import given
from hypothesis import strategies as st

from misstep.core.prompts import fenced
from misstep.programming.extraction import extract_code

CODE = "int f() {\n    return 1;\n}"
MAIN = "int main() { return f(); }"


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
    ],
)
def test_the_answer_is_found(reply):
    assert extract_code(reply, whole_program=False) == CODE


def test_a_whole_program_is_preferred_to_a_later_excerpt():
    assert extract_code(f"```c\n{MAIN}\n```\nThe mistake:\n```c\nreturn f();\n```", whole_program=True) == MAIN


@pytest.mark.parametrize("reply", ["", " \n", "I cannot help with that.", "```cpp\n```", f"<think>```\n{CODE}\n```"])
def test_no_code(reply):
    assert extract_code(reply, whole_program=False) is None


@given(st.lists(st.sampled_from(["`", "```", "~~~", "\n", "\r\n", " ", "x;", "\udcff", "<think>", "</think>"])))
def test_fenced_code_comes_back_to_the_byte(pieces):
    code = "int x;" + "".join(pieces)
    assert extract_code(fenced(code, "cpp"), whole_program=True) == code


@pytest.mark.parametrize("piece", ["`", "```\n", " ", ". ", "~", "```a\n" + " " * 50, "\n", "; ", "main "])
def test_a_degenerate_reply_is_read_in_one_pass(piece):
    assert len(extract_code("```\n" + piece * (400_000 // len(piece)) + "x", whole_program=True) or "") < 400_005
    assert len(extract_code(piece * (400_000 // len(piece)) + "x", whole_program=True) or "") < 400_005
