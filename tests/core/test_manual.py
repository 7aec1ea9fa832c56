"""The manual's examples work, and its links lead somewhere."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from misstep.cli import app

ROOT = Path(__file__).parents[2]
PAGES = {path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
BLOCK = re.compile(r"(?:<!-- (run|file: \S+) -->\n)?^```(\w*)\n(.*?)^```", re.S | re.M)


def by_name(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def test_every_command_is_one_that_the_command_line_takes():
    blocks = (code for text in PAGES.values() for _, tag, code in BLOCK.findall(text) if tag == "sh")
    lines = [line for code in blocks for line in code.replace("\\\n", "").splitlines() if line.startswith("misstep ")]
    assert len(lines) > 20
    for line in lines:
        command, words = typer.main.get_command(app), shlex.split(line.partition(" > ")[0], comments=True)[1:]
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        command.make_context("misstep", words)


@by_name([page for page, text in PAGES.items() if "<!-- run -->\n" in text])
@pytest.mark.slow
def test_the_examples_run(can_judge, page):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for mark, tag, code in BLOCK.findall(PAGES[page]):
        if mark.startswith("file"):
            Path(mark.partition(" ")[2]).write_text(code, encoding="utf-8")
        elif mark:
            command = [sys.executable, "-c", code] if tag == "python" else ["sh", "-ec", code]
            done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
            assert done.returncode == 0, done.stderr
            assert "error accuracy" in done.stdout


@by_name(PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", BLOCK.sub("", PAGES[page])):
        path = (page.parent / target).resolve() if target else page
        assert path.exists(), target
        headings = re.findall(r"^#+ (.*)", PAGES.get(path, ""), re.M)
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings], anchor
