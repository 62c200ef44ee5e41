"""Pictures of figures. Every position is a percentage of the chart, so one drawing fits any width."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from reviewapp.core.stats.audits import DRIFT_ALARM
from reviewapp.core.stats.figure import Figure
from reviewapp.reports.findings import percent

MAX_POINTS = 400
MIN_IN_PERIOD = 5
MAX_IN_MATRIX = 12
Point = tuple[float, float, float, float]  # x, y, and the ends of y's interval.


@dataclass
class Chart:
    title: str
    x_range: tuple[float, float]
    y_range: tuple[float, float]
    lines: list[dict[str, Any]] = field(default_factory=list)
    rules: list[dict[str, Any]] = field(default_factory=list)
    x_ticks: list[tuple[str, str]] = field(default_factory=list)
    y_ticks: list[tuple[str, str]] = field(default_factory=list)

    def x(self, value: float) -> str:
        return _along(value, *self.x_range)

    def y(self, value: float) -> str:
        return _along(value, *reversed(self.y_range))

    def add_line(self, name: str, tone: str, points: Sequence[Point], *, dots: bool = False) -> None:
        def path(pairs: Any) -> str:
            return " ".join(f"{self.x(x)},{self.y(y)}" for x, y in pairs)

        band = [(x, low) for x, _, low, _ in points] + [(x, high) for x, _, _, high in reversed(points)]
        marks = [(self.x(x), self.y(y)) for x, y, _, _ in points] if dots else []
        line = path(point[:2] for point in points)
        self.lines.append({"name": name, "tone": tone, "line": line, "band": path(band), "dots": marks})

    def mark(self, x_ticks: Sequence[tuple[float, str]], y_text: Callable[[float], str]) -> "Chart":
        low, high = self.y_range
        self.x_ticks = [(self.x(value), text) for value, text in dict(x_ticks).items()]
        self.y_ticks = [(self.y(value), y_text(value)) for value in (low, (low + high) / 2, high)]
        return self


def _along(value: float, start: float, end: float) -> str:
    return f"{100 * (value - start) / (end - start) if end != start else 50:.2f}"


def _points(pairs: Sequence[tuple[float, Figure]]) -> list[Point]:
    return [(x, f["value"], f["low"] or 0, f["high"] or 0) for x, f in pairs if f["value"] is not None]


def threshold_chart(curve: dict[str, Any]) -> Chart | None:
    thresholds = [point["threshold"] for point in curve["points"]]
    if len(thresholds) < 2:
        return None
    low, high = min(thresholds), max(thresholds)
    chart = Chart("Errors at each threshold for the score", (low, high), (0, 1))
    for key, name, tone in (("false_accept", "False accepts", "bad"), ("false_reject", "False rejects", "warn")):
        chart.add_line(name, tone, _points([(point["threshold"], point[key]) for point in curve["points"]]))
    if (in_use := curve["threshold"]) is not None:
        chart.rules.append({"x": chart.x(in_use), "name": f"in use: {in_use:g}"})
    return chart.mark([(value, f"{value:.2g}") for value in (low, high)], percent)


def trend_chart(trend: dict[str, Any] | None) -> Chart | None:
    periods = [
        (date.fromisoformat(period["start"]), period["grader_pass_rate"]) for period in (trend or {}).get("periods", ())
    ]
    points = _points([(start.toordinal(), figure) for start, figure in periods if figure["n"] >= MIN_IN_PERIOD])
    if trend is None or len(points) < 2:
        return None
    floor = min(low for _, _, low, _ in points) * 5 // 1 / 5
    chart = Chart(f"The graders' pass rate, by {trend['unit']}", (points[0][0], points[-1][0]), (min(floor, 0.8), 1))
    chart.add_line("", "plain", points, dots=True)
    return chart.mark([(x, f"{date.fromordinal(int(x)):%-d %b %Y}") for x in chart.x_range], percent)


def rounds_chart(rounds: list[dict[str, Any]]) -> Chart | None:
    points = _points(list(enumerate(audit["escape_rate"] for audit in rounds)))
    if len(points) < 2:
        return None
    limit = rounds[-1]["limit"] or 0
    top = -(-max(limit * 1.2, *(high for *_, high in points)) * 50 // 1) / 50
    chart = Chart("Escape rate, round by round", (points[0][0], points[-1][0]), (0, top))
    chart.add_line("", "plain", points, dots=True)
    if limit:
        chart.rules.append({"y": chart.y(limit), "name": f"limit: {percent(limit)}"})
    return chart.mark([(x, rounds[int(x)]["name"]) for x in chart.x_range], percent)


def drift_chart(drift: dict[str, Any]) -> Chart | None:
    path = drift["path"]
    if len(path) < 2:
        return None
    step = -(-len(path) // MAX_POINTS)
    peaks = [(start + 1, max(path[start : start + step])) for start in range(0, len(path), step)]
    chart = Chart("Evidence of a rise, item by item", (1, len(path)), (0, 2 * -(-max(DRIFT_ALARM + 1, *path) // 2)))
    chart.add_line("", "bad" if drift["alarm_in"] else "plain", [(x, y, y, y) for x, y in peaks])
    chart.rules.append({"y": chart.y(DRIFT_ALARM), "name": "alarm"})
    return chart.mark([(1, "first"), (len(path), f"item {len(path):,}")], "{:g}".format)


def confusion_map(confusion: dict[str, Any]) -> list[dict[str, Any]]:
    """Each cell is shaded, from 0 to 4, by its share of its row."""
    labels, counts = confusion["labels"], confusion["rows"]
    weights = confusion.get("shares") or counts
    return [
        {
            "label": label,
            "cells": [
                {
                    **{"outcome": outcome, "count": counts[row][column], "agrees": row == column},
                    "share": confusion["shares"][row][column] if confusion.get("shares") else None,
                    "heat": int(min(4, -(-4 * weights[row][column] // (sum(weights[row]) or 1)))),
                }
                for column, outcome in enumerate(labels)
            ],
        }
        for row, label in enumerate(labels)
    ]


def kappa_map(pairs: list[dict[str, Any]]) -> dict[str, Any] | None:
    """The lower triangle, for the reviewers who share the most items. On an ordered scale the kappas are weighted."""
    shared: dict[str, int] = {}
    for pair in pairs:
        shared |= {pair[side]: shared.get(pair[side], 0) + pair["kappa"]["n"] for side in "ab"}
    names = sorted(sorted(shared, key=lambda name: -shared[name])[:MAX_IN_MATRIX])
    figures = {frozenset((pair["a"], pair["b"])): pair.get("kappa_quadratic", pair["kappa"]) for pair in pairs}

    def cell(one: str, other: str) -> dict[str, Any]:
        figure = figures.get(frozenset((one, other)))
        value = figure["value"] if figure else None
        tone = "" if value is None else "good" if value >= 0.667 else "warn" if value >= 0.4 else "bad"
        return {"with": other, "figure": figure, "tone": tone, "heat": 2 if tone else 0}

    rows = [{"name": one, "cells": [cell(one, other) for other in names[:index]]} for index, one in enumerate(names)]
    weighted = any("kappa_quadratic" in pair for pair in pairs)
    return {"columns": names[:-1], "rows": rows[1:], "weighted": weighted, "of": len(shared)} if names else None
