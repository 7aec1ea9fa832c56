"""What a grid of runs has cost, and may cost."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol, TypeVar, runtime_checkable

from misstep.core.errors import BadInput
from misstep.core.predictor import Brief, Predictor
from misstep.core.records import Reply
from misstep.core.run import Run
from misstep.core.spending import Budget, Usage, read_charges
from misstep.core.track import Track
from misstep.predictors.prices import Forecast, Price
from misstep.predictors.servers import Endpoint

Prices = Sequence[float] | Mapping[str, Sequence[float]]
Priced = TypeVar("Priced", Reply, Usage)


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
                raise BadInput(f"--max-cost needs the price of {endpoint.model}. {how_to_price(endpoint)}.")
            spent += math.fsum(priced_at(endpoint.own_price, call).cost or 0 for call in read_charges(run.folder))
    return Budget(max_cost, spent)


def endpoint_of(predictor: Predictor) -> Endpoint | None:
    return predictor.endpoint if isinstance(predictor, Metered) else None


def apply_own_price(plan: Plan) -> None:
    """A price that is supplied late, or corrected, also applies to the replies that are already saved."""
    if (endpoint := endpoint_of(plan.predictor)) and (price := endpoint.own_price):
        plan.run.amend_replies(lambda reply: priced_at(price, reply))


def priced_at(price: Price | None, used: Priced) -> Priced:
    if not price or used.input_tokens is None or used.output_tokens is None:
        return used
    return used.model_copy(update={"cost": price.cost(used.input_tokens, used.cached_tokens or 0, used.output_tokens)})


def how_to_price(endpoint: Endpoint) -> str:
    return f"Give it in dollars a million tokens: --price {endpoint.model}=IN,OUT"
