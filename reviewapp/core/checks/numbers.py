"""A number, within a tolerance of the expected one."""

import math
import re
from decimal import Decimal
from typing import Any, Literal

from reviewapp.core.checks.base import Amount
from reviewapp.core.checks.quantities import QuantityCheck, Reading

_NUMBER = re.compile(
    r"(?:(?<!\w)(?P<minus>[-−–]|(?i:minus|negative) )[$€£¥]?)?(?:\b(?:USD|EUR|GBP|JPY|CHF)|(?<![A-Za-z\d]))"
    r"(?P<digits>\d+(?:[.,]\d+|[ \u00a0\u202f'’]\d{3}(?!\d))*|(?<![\w.])\.\d+)(?P<exponent>[eE][-+]?\d{1,3}(?!\d))?"
    r"(?P<scaled>/\d+|\}\{\d+|(?:[kKMB]|bn)\b| ?(?:hundred|thousand|[mb]illion|trillion)\b)?"
)
_WELL_FORMED = re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[,\u00a0\u202f'’]\d{3})+)(?:\.\d+)?")
_SWAP_MARKS = str.maketrans(".,", ",.")


class NumberCheck(QuantityCheck):
    """Works in decimals, since in binary 1.1 is more than 0.1 away from 1."""

    needs = "one number"
    noun = "number"

    type: Literal["number"]
    tolerance: Amount = 0
    relative_tolerance: Amount = 0
    decimal_comma: bool = False

    def _readings(self, value: Any) -> list[Reading]:
        if isinstance(value, str):
            return [(match[0], self._meaning(match)) for match in _NUMBER.finditer(value)]
        if type(value) is int or (type(value) is float and math.isfinite(value)):
            return [(str(value), Decimal(str(value)))]
        return []

    def _meaning(self, match: re.Match[str]) -> Decimal | None:
        digits = match["digits"].translate(_SWAP_MARKS) if self.decimal_comma else match["digits"]
        if match["scaled"] or not _WELL_FORMED.fullmatch(digits):
            return None
        return Decimal(("-" if match["minus"] else "") + re.sub(r"[^\d.]", "", digits) + (match["exponent"] or ""))

    def _close(self, found: Decimal, expected: Decimal) -> bool:
        allowed = max(Decimal(str(self.tolerance)), Decimal(str(self.relative_tolerance)) * abs(expected))
        return abs(found - expected) <= allowed

    def _margin(self) -> str:
        margins = [f"{self.tolerance:g}"] if self.tolerance else []
        margins += [f"{self.relative_tolerance * 100:g}%"] if self.relative_tolerance else []
        return f" within {' or '.join(margins)}" if margins else ""
