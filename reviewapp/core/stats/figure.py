"""One reported number with its 95% interval, or the reason why there is none."""

from typing import NotRequired, TypedDict

ONE_LABEL = "only one label seen"
NO_PASS_LINE = "no label counts as passing"


class Figure(TypedDict):
    value: float | None
    low: float | None
    high: float | None
    n: int
    why: NotRequired[str]


def undefined(why: str, n: int = 0) -> Figure:
    return {"value": None, "low": None, "high": None, "n": n, "why": why}


def defined(value: float, low: float, high: float, n: int) -> Figure:
    """The interval is extended to include the estimate."""
    return {"value": float(value), "low": float(min(low, value)), "high": float(max(high, value)), "n": n}
