"""What a grid of runs has left to do, and what that is likely to cost."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from misstep.api.costs import Metered, Plan, endpoint_of, how_to_price, priced_at
from misstep.core.text import counted, dollars, printable

_SAMPLED_TASKS = 200


@dataclass(frozen=True)
class Estimate:
    """What is left of one run. `basis` says where `cost` comes from; what is unknown is None."""

    suite: str
    predictor: str
    setting: str
    tasks: int
    calls: int | None
    cost: float | None
    basis: str
    prompt: str | None = None


def estimate(plan: Plan) -> Estimate:
    run, track, predictor = plan
    view, endpoint = run.header.view, endpoint_of(predictor)
    saved = {(r.task, r.repeat): priced_at(endpoint.own_price if endpoint else None, r).cost for r in run.replies()}
    left = [task for repeat in range(run.header.repeats) for task in track.students() if (task, repeat) not in saved]
    setting = counted(view.probes, "probe") if view.probes else f"history {view.history}" if view.history else ""
    about = run.header.suite.kind, predictor.name, setting, len(left)
    if not left or not predictor.costly:
        return Estimate(*about, 0, 0.0, "no model is called" if left else "already done")
    if not isinstance(predictor, Metered):
        return Estimate(*about, None, None, "your own code", track.brief(left[0], view).prompt)
    sample = [predictor.forecast(track.brief(task, view)) for task in left[:: -(-len(left) // _SAMPLED_TASKS)]]
    calls, read, cached, written = (round(fmean(column)) for column in list(zip(*sample, strict=True))[1:])
    costs = [cost for cost in saved.values() if cost is not None]
    if not endpoint:
        each, basis = 0.0, "no model is called"
    elif costs:
        each, basis = fmean(costs), f"going by {counted(len(costs), 'finished task')}"
    else:
        # By the call, since a long request can have a higher price.
        a_call = endpoint.tariff.estimate(read // calls, written // calls, cached // calls).cost
        if a_call is None:
            return Estimate(*about, calls * len(left), None, how_to_price(endpoint), sample[0].prompt)
        each, basis = a_call * calls, f"if a task reads {read:,} tokens and writes {written:,}"
    return Estimate(*about, calls * len(left), each * len(left), basis, sample[0].prompt)


def as_dry_run(estimates: Sequence[Estimate]) -> str:
    """The first prompt that would be sent, a line for each run, and the total."""
    lines = []
    if shown := next((one for one in estimates if one.prompt), None):
        lines += [f"The first prompt for {shown.predictor} on {shown.suite}:", "", *str(shown.prompt).split("\n"), ""]
    for one in estimates:
        calls = "calls unknown" if one.calls is None else counted(one.calls, "call")
        cost = "cost unknown" if one.cost is None else f"about {dollars(one.cost)}" if one.cost else "free"
        name = f"{one.predictor} on {one.suite}{', ' * bool(one.setting)}{one.setting}"
        lines.append(f"{name}: {counted(one.tasks, 'task')} to do, {calls}, {cost} ({one.basis})")
    known = math.fsum(one.cost or 0 for one in estimates)
    total = f"about {dollars(known)}"
    if any(one.cost is None for one in estimates):
        total = f"{total}, and more that is unknown" if known else "cost unknown"
    lines.append(f"In all: {counted(sum(one.calls or 0 for one in estimates), 'call')}, {total}. Nothing was sent.")
    return "\n".join(printable(line.expandtabs(4)) for line in lines)
