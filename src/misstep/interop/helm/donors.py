"""Whose history stands in for an instance's own. HELM's instances have no timelines, only a history and a profile."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from misstep.interop.helm.instances import Instance


def donors_for(instances: Sequence[Instance]) -> Iterator[Instance | None]:
    """For each, the student who shares most of the history's problems, and then is nearest in ability."""
    problems = [{past.problem.id for past in each.history} for each in instances]
    abilities = [fmean([topic.pass_rate for topic in each.profile] or [0.5]) for each in instances]
    with_evidence = [place for place, each in enumerate(instances) if each.history or each.profile]
    for own, instance in enumerate(instances):
        merits = {
            other: (len(problems[other] & problems[own]), -abs(abilities[other] - abilities[own]))
            for other in with_evidence
            if other != own and instance.target.problem.id not in problems[other]
        }
        yield instances[max(merits, key=merits.__getitem__)] if merits else None
