"""Rates, limits and intervals as every output prints them."""

from decimal import Decimal
from typing import NamedTuple

from .statistics import Rate


def figure(value: float | None, places: int = 2) -> str:
    """A rate. It is never rounded to 0 or to 1, and one too small for the places keeps two digits."""
    if value is None:
        return "-"
    step = 10**-places
    if 0 < value < step:
        return format(Decimal(f"{value:.1e}"), "f")
    if 1 - step < value < 1:
        value = 1 - step
    return f"{value:.{places}f}"


def percent(value: float | None) -> str:
    """A rate in whole percent, without the sign."""
    if value is None:
        return "-"
    return "<1" if 0 < value < 0.01 else str(round(float(figure(value)) * 100))


def signed(difference: float) -> str:
    """A difference of two rates."""
    difference = round(difference, 12)  # what lies beyond is an error of the subtraction
    return ("-" if difference < 0 else "+") + figure(abs(difference), 3)


def limit_text(limit: float) -> str:
    """A floor or a ceiling, with every digit that the user gave it."""
    whole, _, decimals = format(Decimal(str(limit)), "f").partition(".")
    return f"{whole}.{decimals.ljust(2, '0')}"


def beside_limit(rate: Rate, limit: float) -> str:
    """A rate with enough places to show on which side of the limit it lies."""
    value, places = rate.value or 0, 3
    while value != limit and (float(figure(value, places)) - limit) * (value - limit) <= 0:
        places += 1
    return with_count(rate, places)


def with_count(rate: Rate, places: int = 2) -> str:
    low, high = rate.interval
    interval = f"{figure(low, places)}-{figure(high, places)}"
    return f"{figure(rate.value, places)} ({rate.hits}/{rate.total}, 95% {interval})"


class RateColumns(NamedTuple):
    rate: str
    interval: str


def rate_columns(rate: Rate, places: int = 2) -> RateColumns:
    """A rate as two columns of a table: `0.90 9/10` and `[0.60, 0.98]`."""
    if not rate.total:
        return RateColumns("-", "")
    low, high = (figure(end, places) for end in rate.interval)
    return RateColumns(f"{figure(rate.value, places)} {rate.hits}/{rate.total}", f"[{low}, {high}]")


def with_interval(value: float | None, interval: tuple[float, float], rate: Rate | None = None) -> str:
    count = f" {rate.hits}/{rate.total}" if rate else ""
    return f"{figure(value, 3)} [{figure(interval[0], 3)}, {figure(interval[1], 3)}]{count}"
