"""The manual's commands exist, and its links lead somewhere. test_examples.py runs the commands."""

import re
import shlex

import pytest
import typer

from misstep.cli import app

from support.manual import BLOCK, PAGES


def test_every_command_is_one_that_the_command_line_takes():
    blocks = (code for text in PAGES.values() for _, tag, code in BLOCK.findall(text) if tag == "sh")
    lines = [line for code in blocks for line in code.replace("\\\n", "").splitlines() if line.startswith("misstep ")]
    assert len(lines) > 20
    for line in lines:
        command, words = typer.main.get_command(app), shlex.split(line.partition(" > ")[0], comments=True)[1:]
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        command.make_context("misstep", words)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", BLOCK.sub("", PAGES[page])):
        path = (page.parent / target).resolve() if target else page
        assert path.exists(), target
        headings = re.findall(r"^#+ (.*)", PAGES.get(path, ""), re.M)
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings], anchor
