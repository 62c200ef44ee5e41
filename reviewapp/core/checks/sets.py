"""Relations between two lists of names, such as the sources cited and the sources retrieved."""

from typing import Any, Literal

from reviewapp.core.checks.base import Comparison, Extraction, as_list
from reviewapp.core.checks.documents import opened
from reviewapp.core.checks.findings import Finding, quoted_each
from reviewapp.core.checks.paths import Path, Record, judged_path
from reviewapp.core.checks.texts import Normalize, extracted, normalized
from reviewapp.core.scale import FAIL, PASS

# Each item as it is compared, and as it was written.
_Items = dict[str, Any]

_PASSES = {
    "subset": "all among those allowed",
    "superset": "which includes all that is required",
    "same_set": "as expected",
    "disjoint": "with none of those excluded",
}


class SetCheck(Comparison):
    needs = "a list of texts or numbers"

    type: Literal["subset", "superset", "same_set", "disjoint"]
    extract: Extraction | None = None
    normalize: Normalize = []

    def _read_expected(self, value: Any) -> _Items | None:
        items = {}
        for item in as_list(value):
            if isinstance(item, str):
                items[normalized(item, self.normalize)] = item
            elif type(item) in (int, float):
                # Items are names: source 1 is source "1", as it must be when it is cited in prose.
                items[str(item).removesuffix(".0")] = item
            else:
                return None
        return items

    def _found(self, path: Path, record: Record, expected: _Items) -> _Items:
        value = path.pick(record)
        if self.extract:
            value = [name for marker in extracted(self.extract, value) for name in self._names(marker, expected)]
        elif path.may_hold_json:
            value = opened(value)
        if not isinstance(value, list):
            raise path.unusable(value, "a list (set extract to find items in prose)")
        if (items := self._read_expected(value)) is None:
            raise path.unusable(value, self.needs)
        return items

    def _names(self, marker: str, expected: _Items) -> list[str]:
        """[1, 2] cites two sources, but [Smith, 2020] may be the name of one."""
        if normalized(marker, self.normalize) in expected:
            return [marker]
        return [name for part in marker.split(",") if (name := part.strip())]

    def _judge(self, record: Record) -> Finding:
        expected, path = self._expected(record), judged_path(self.path)
        found = self._found(path, record, expected)
        if self.type in ("subset", "same_set") and (extra := [found[key] for key in found if key not in expected]):
            return Finding(FAIL, f"{path.name} has {quoted_each(extra)}; allowed: {quoted_each([*expected.values()])}.")
        has = f"{path.name} has {quoted_each([*found.values()])}"
        if self.type in ("superset", "same_set") and (gaps := [expected[key] for key in expected if key not in found]):
            return Finding(FAIL, f"{has}, and lacks {quoted_each(gaps)}.")
        if self.type == "disjoint" and (shared := [found[key] for key in found if key in expected]):
            return Finding(FAIL, f"{path.name} has the excluded {quoted_each(shared)}.")
        return Finding(PASS, f"{has}, {_PASSES[self.type]}." if found else f"{has}.")
