"""The price of a model's tokens: the user's own, or the list price from genai-prices."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from misstep.core.errors import BadInput
from misstep.core.spending import Usage

CHARS_PER_TOKEN = 3
"""For estimates. Digits and code take more tokens than prose."""


class Price(NamedTuple):
    """Dollars for a million tokens."""

    input: float
    output: float
    cached: float

    @classmethod
    def of(cls, numbers: Sequence[float]) -> "Price":
        with suppress(TypeError, ValueError):
            rates = [float(number) for number in numbers]
            if len(rates) in (2, 3) and all(0 <= rate < math.inf for rate in rates):
                return cls(*[*rates, rates[0]][:3])
        raise BadInput("--price takes dollars a million tokens, as IN,OUT or IN,OUT,CACHED, such as 3,15.")

    def cost(self, input_tokens: int, cached_tokens: int, output_tokens: int) -> float:
        fresh = input_tokens - cached_tokens
        return (fresh * self.input + cached_tokens * self.cached + output_tokens * self.output) / 1e6


class Forecast(NamedTuple):
    """What one task would be sent, and a guess at what it would take."""

    prompt: str
    calls: int
    input_tokens: int
    cached_tokens: int
    output_tokens: int


@dataclass(frozen=True)
class Tariff:
    model: str
    vendor: str
    url: str
    own_price: Price | None = None

    @property
    def is_known(self) -> bool:
        return self.estimate(1, 1).cost is not None

    def estimate(self, input_tokens: int, output_tokens: int, cached_tokens: int = 0) -> Usage:
        from genai_prices import Usage as Tokens

        return self.bill(
            Tokens(input_tokens=input_tokens, output_tokens=output_tokens, cache_read_tokens=cached_tokens)
        )

    def bill(self, tokens: Any) -> Usage:
        """`tokens` is the usage object of genai-prices or of pydantic-ai."""
        counts = {
            "input_tokens": tokens.input_tokens or 0,
            "cached_tokens": tokens.cache_read_tokens or 0,
            "output_tokens": tokens.output_tokens or 0,
        }
        return Usage(**counts, cost=self.own_price.cost(**counts) if self.own_price else self._list_cost(tokens))

    def _list_cost(self, tokens: Any) -> float | None:
        from genai_prices import calc_price

        if seller := _seller(self.model, self.vendor, self.url):
            with suppress(LookupError, ValueError):
                return float(calc_price(tokens, self.model, provider_id=seller).total_price)
        return None


@cache
def _seller(model: str, vendor: str, url: str) -> str | None:
    """Whose list applies: that of the company at this address, or else the vendor's."""
    from genai_prices import Usage as Tokens
    from genai_prices import calc_price

    with suppress(LookupError):
        return calc_price(Tokens(), model, provider_api_url=url).provider.id
    with suppress(LookupError):
        return calc_price(Tokens(), model, provider_id=vendor).provider.id
    return None
