"""Limits on length, latency and cost."""

from typing import Literal

from reviewapp.core.checks.base import Amount, BaseCheck, Bounded, PathText
from reviewapp.core.checks.documents import opened
from reviewapp.core.checks.findings import Finding, quoted, verdict
from reviewapp.core.checks.paths import Record, judged_path
from reviewapp.core.checks.texts import text_of
from reviewapp.core.text import counted


class LengthCheck(Bounded):
    type: Literal["length"]
    path: PathText = "output"
    unit: Literal["characters", "words", "lines", "items"] | None = None

    def _judge(self, record: Record) -> Finding:
        path = judged_path(self.path)
        value = path.pick(record)
        unit = self.unit or ("items" if isinstance(value, list) and not path.may_hold_json else "characters")
        if unit == "items":
            parts = opened(value) if path.may_hold_json else value
            if not isinstance(parts, list):
                raise path.unusable(value, "a list")
            count = len(parts)
        else:
            text = text_of(value)
            count = len(text if unit == "characters" else text.split() if unit == "words" else text.splitlines())
        return self._within(count, f"{path.name} has {counted(count, unit.removesuffix('s'))}")


class BudgetCheck(BaseCheck):
    type: Literal["latency", "cost"]
    max: Amount

    def _judge(self, record: Record) -> Finding:
        path = judged_path(self.type)
        spent = path.pick(record)
        if type(spent) not in (int, float) or not spent >= 0:
            raise path.unusable(spent, "a number of 0 or more")
        unit = " s" if self.type == "latency" else ""
        return verdict(spent <= self.max, f"The {self.type} is {quoted(spent)}{unit}; the budget is {self.max}{unit}.")
