"""What a private page adds: every task of every run, laid open."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from misstep.core.records import JsonObject
from misstep.core.sections import Listing, Section
from misstep.report.cases import Cases
from misstep.report.page.content import by_suite, run_id, task_ids
from misstep.report.scores import RunScores

LONGEST_LISTING = 50_000


def private_content(runs: Sequence[RunScores], cases: Callable[[RunScores], Cases]) -> JsonObject:
    """Runs share most of their sections, so each is kept once and known by its number."""
    numbers: dict[Section, int] = {}
    opened: dict[str, dict[str, list[list[int]]]] = defaultdict(lambda: defaultdict(list))
    for run in runs:
        by_task = opened[run_id(run)]
        for reply, sections in sorted(cases(run).describe(), key=lambda case: case[0].repeat):
            by_task[reply.task].append([numbers.setdefault(_clipped(each), len(numbers)) for each in sections])
    tasks = {settings[0][0].fingerprint: task_ids(settings) for settings in by_suite(runs)}
    return {"tasks": tasks, "cases": opened, "sections": list(numbers)}


def _clipped(section: Section) -> Section:
    return section._replace(listings=tuple(map(_short, section.listings))) if section.listings else section


def _short(listing: Listing) -> Listing:
    if (excess := len(listing.text) - LONGEST_LISTING) <= 0:
        return listing
    gap, half = f"\n\n[{excess:,} characters are left out. `misstep show` has them all.]\n\n", LONGEST_LISTING // 2
    return listing._replace(text=listing.text[:half] + gap + listing.text[-half:])
