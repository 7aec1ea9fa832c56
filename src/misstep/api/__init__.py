"""What the commands do, as functions. `import misstep` offers them."""

from os import PathLike

Place = str | PathLike[str]
