"""The leaderboard: one HTML file that needs no server and asks for nothing."""

import hashlib
from base64 import b64encode
from collections.abc import Callable, Sequence
from importlib.metadata import version
from importlib.resources import files

from misstep.core.pages import page_templates
from misstep.core.sections import Section
from misstep.report.cases import Cases
from misstep.report.page.content import page_content, publishable
from misstep.report.page.private import private_content
from misstep.report.scores import RunScores
from misstep.report.table import as_tables

MARK = '<meta name="generator" content="Misstep leaderboard">'
TITLE = "Misstep leaderboard"

_SCRIPTS = ("elements", "address", "ranking", "matrix", "plot", "charts", "heatmap", "sections", "main")


def as_page(
    runs: Sequence[RunScores],
    method: Callable[[str], Sequence[Section]],
    *,
    title: str = TITLE,
    cases: Callable[[RunScores], Cases] | None = None,
) -> str:
    """`method` describes a kind of suite. With `cases` the page is private, and lays every task open."""
    shown = list(runs) if cases else [publishable(run) for run in runs]
    style, script = _asset("page.css"), "\n".join(_asset(f"{name}.js") for name in _SCRIPTS)
    templates = page_templates(__package__)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates.get_template("page.html.jinja").render(
        mark=MARK,
        title=title,
        version=version("misstep"),
        # Should text ever be taken for markup, the browser would still run and fetch nothing.
        policy=f"default-src 'none'; img-src data:; style-src '{_hash(style)}'; script-src '{_hash(script)}'",
        style=style,
        script=script,
        content=page_content(shown, method),
        private=private_content(shown, cases) if cases else None,
        tables=as_tables(shown),
    )


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return "sha256-" + b64encode(hashlib.sha256(text.encode()).digest()).decode()
