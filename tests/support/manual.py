"""The manual's pages, and their blocks of code as (mark, language, code)."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = {path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
BLOCK = re.compile(r"(?:<!-- (not run: .*?|file: \S+) -->\n)?^```(\w*)\n(.*?)^```", re.S | re.M)
