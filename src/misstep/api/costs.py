"""What a grid of runs has cost, may cost, and is likely to."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple, Protocol, TypeVar, runtime_checkable

from misstep.core.errors import BadInput
from misstep.core.predictor import Brief, Predictor
from misstep.core.records import Reply
from misstep.core.run import Run
from misstep.core.spending import Budget, Usage, read_charges
from misstep.core.text import counted, dollars, printable
from misstep.core.track import Track
from misstep.predictors.prices import Forecast, Price
from misstep.predictors.servers import Endpoint

Prices = Sequence[float] | Mapping[str, Sequence[float]]
Priced = TypeVar("Priced", Reply, Usage)

_SAMPLED_TASKS = 200


class Plan(NamedTuple):
    run: Run
    track: Track
    predictor: Predictor


@runtime_checkable
class Metered(Protocol):
    """A predictor whose calls pass through Misstep."""

    @property
    def endpoint(self) -> Endpoint | None: ...

    def forecast(self, brief: Brief) -> Forecast: ...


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


def open_budget(plans: Sequence[Plan], max_cost: float | None) -> Budget:
    """The limit covers what these runs have cost before, so that repeating a command cannot multiply it."""
    if max_cost is None:
        return Budget()
    if not 0 <= max_cost < math.inf:
        raise BadInput("--max-cost must be 0 or more dollars.")
    spent = 0.0
    for run, _, predictor in plans:
        if predictor.costly and not isinstance(predictor, Metered):
            raise BadInput(f"--max-cost cannot see what {predictor.name} spends. Run it with a command of its own.")
        if endpoint := endpoint_of(predictor):
            if not endpoint.tariff.is_known:
                raise BadInput(f"--max-cost needs the price of {endpoint.model}. {_how_to_price(endpoint)}.")
            spent += math.fsum(_at(endpoint.own_price, call).cost or 0 for call in read_charges(run.folder))
    return Budget(max_cost, spent)


def endpoint_of(predictor: Predictor) -> Endpoint | None:
    return predictor.endpoint if isinstance(predictor, Metered) else None


def apply_own_price(plan: Plan) -> None:
    """A price that is supplied late, or corrected, also applies to the replies that are already saved."""
    if (endpoint := endpoint_of(plan.predictor)) and (price := endpoint.own_price):
        plan.run.amend_replies(lambda reply: _at(price, reply))


def estimate(plan: Plan) -> Estimate:
    run, track, predictor = plan
    view, endpoint = run.header.view, endpoint_of(predictor)
    saved = {(r.task, r.repeat): _at(endpoint.own_price if endpoint else None, r).cost for r in run.replies()}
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
            return Estimate(*about, calls * len(left), None, _how_to_price(endpoint), sample[0].prompt)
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


def _at(price: Price | None, used: Priced) -> Priced:
    if not price or used.input_tokens is None or used.output_tokens is None:
        return used
    return used.model_copy(update={"cost": price.cost(used.input_tokens, used.cached_tokens or 0, used.output_tokens)})


def _how_to_price(endpoint: Endpoint) -> str:
    return f"Give it in dollars a million tokens: --price {endpoint.model}=IN,OUT"
