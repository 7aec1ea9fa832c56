"""What every HTML page that Misstep writes has in common."""

from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from misstep.core.errors import BadInput
from misstep.core.reading import reading

if TYPE_CHECKING:
    from jinja2 import Environment


def page_templates(package: str) -> "Environment":
    """The templates kept in a package. Whatever is filled in is escaped."""
    from jinja2 import Environment, FunctionLoader, StrictUndefined

    loader = FunctionLoader(lambda file: files(package).joinpath(file).read_text(encoding="utf-8"))
    return Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=StrictUndefined)


def require_own_page(path: Path, mark: str, option: str = "--html") -> None:
    """A page may replace an earlier one that opens with the same `mark`, and no other file."""
    if not path.exists():
        return
    if path.is_file():
        with reading(path), path.open("rb") as file:
            if not (start := file.read(200)) or mark.encode() in start:
                return
    raise BadInput(f"{path} already exists, and holds something else. Choose another {option}, or delete it.")
