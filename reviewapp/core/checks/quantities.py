"""What numbers and dates share: free text may hold several, or one that can be read in two ways."""

from typing import Any, ClassVar

from reviewapp.core.checks.base import Comparison, Extraction
from reviewapp.core.checks.findings import Finding, quoted, quoted_each, verdict
from reviewapp.core.checks.paths import Record, judged_path
from reviewapp.core.checks.texts import extracted
from reviewapp.core.scale import UNKNOWN

# How a quantity was written, and one thing it may mean: None if that cannot be told.
Reading = tuple[str, Any]


class QuantityCheck(Comparison):
    noun: ClassVar[str]

    extract: Extraction | None = None

    def _readings(self, value: Any) -> list[Reading]:
        raise NotImplementedError

    def _close(self, found: Any, expected: Any) -> bool:
        raise NotImplementedError

    def _margin(self) -> str:
        raise NotImplementedError

    def _read_expected(self, value: Any) -> Reading | None:
        readings = self._readings(value)
        meanings = {meaning for _, meaning in readings}
        return readings[0] if len(meanings) == 1 and None not in meanings else None

    def _judge(self, record: Record) -> Finding:
        (name, expected), path = self._expected(record), judged_path(self.path)
        value = path.pick(record)
        parts = extracted(self.extract, value) if self.extract else [value]
        readings = [reading for part in parts for reading in self._readings(part)]
        wanted = f"expected {quoted(name)}{self._margin()}"
        if not readings:
            where = f" that matches {quoted(self.extract)}" if self.extract else ""
            return Finding(path.blame, f"{path.name} is {quoted(value)}, with no {self.noun}{where}; {wanted}.")
        evidence = f"{path.name} gives {quoted_each(list(dict(readings)))}; {wanted}."
        answers = {None if meaning is None else self._close(meaning, expected) for _, meaning in readings}
        if len(answers) > 1 or None in answers:
            return Finding(UNKNOWN, f"{evidence} It is not clear which {self.noun} is meant.")
        return verdict(True in answers, evidence)
