"""Checks on what a text says, or must not say."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import model_validator

from reviewapp.core.checks.base import BaseCheck, Comparison, OneOrMore, PathText, PatternText, as_list
from reviewapp.core.checks.documents import opened
from reviewapp.core.checks.findings import Finding, quoted, quoted_each
from reviewapp.core.checks.paths import Record, judged_path
from reviewapp.core.checks.texts import EVERY_FORM, Normalize, find, normalized, text_of
from reviewapp.core.patterns import compile_pattern
from reviewapp.core.scale import FAIL, PASS
from reviewapp.core.text import storable

_CONTEXT = 25


def _match(pattern: str, text: str, forms: Sequence[str], full: bool = False) -> str | None:
    # Case is left to RE2: folding the text would defeat a pattern that has capitals.
    compiled = compile_pattern(f"(?i){pattern}" if "case" in forms else pattern)
    text = storable(normalized(text, [form for form in forms if form != "case"]))
    match = compiled.fullmatch(text) if full else compiled.search(text)
    return match.group() if match else None


class ContainsCheck(Comparison):
    needs = "a text or a list of texts, none blank"

    type: Literal["contains"]
    match: Literal["all", "any"] = "all"
    whole_words: bool = False
    normalize: Normalize = []

    def _read_expected(self, value: Any) -> dict[str, str] | None:
        terms = {}
        for term in as_list(value):
            if type(term) not in (str, int, float) or not (form := normalized(str(term), self.normalize)).strip():
                return None
            terms[str(term)] = form
        return terms or None

    def _judge(self, record: Record) -> Finding:
        terms, path = self._expected(record), judged_path(self.path)
        written = text_of(path.pick(record))
        text = normalized(written, self.normalize)
        present = [term for term, form in terms.items() if find(form, text, self.whole_words) >= 0]
        if len(present) == len(terms) or (present and self.match == "any"):
            return Finding(PASS, f"{path.name} contains {quoted_each(present)}.")
        absent = [term for term in terms if term not in present]
        return Finding(FAIL, f"{path.name} lacks {quoted_each(absent)}. It reads {quoted(written)}.")


class PatternCheck(BaseCheck):
    type: Literal["pattern"]
    path: PathText = "output"
    pattern: PatternText
    full: bool = False
    normalize: Normalize = []

    def _judge(self, record: Record) -> Finding:
        path = judged_path(self.path)
        text = text_of(path.pick(record))
        match = _match(self.pattern, text, self.normalize, self.full)
        if match is None:
            extent = " in full" if self.full else ""
            return Finding(FAIL, f"{path.name} is {quoted(text)}, which does not match {quoted(self.pattern)}{extent}.")
        return Finding(PASS, f"{path.name} has {quoted(match)}, which matches {quoted(self.pattern)}.")


class ProhibitedCheck(BaseCheck):
    type: Literal["prohibited"]
    path: PathText = "output"
    terms: Annotated[list[str], OneOrMore] = []
    patterns: Annotated[list[PatternText], OneOrMore] = []
    whole_words: bool = True
    normalize: Normalize = EVERY_FORM

    @cached_property
    def _forms(self) -> dict[str, str]:
        return {term: normalized(term, self.normalize) for term in self.terms}

    @model_validator(mode="after")
    def _prohibits_something(self) -> Self:
        if not self.terms and not self.patterns:
            raise ValueError("give terms, patterns or both")
        if not all(form.strip() for form in self._forms.values()):
            raise ValueError("a term is blank")
        return self

    def _judge(self, record: Record) -> Finding:
        path = judged_path(self.path)
        value = path.pick(record)
        # In JSON text, an escape such as \n or \u00e9 would hide a word.
        for written in dict.fromkeys((text_of(opened(value)), text_of(value))):
            text = normalized(written, self.normalize)
            for term, form in self._forms.items():
                if (start := find(form, text, self.whole_words)) >= 0:
                    passage = text[max(0, start - _CONTEXT) : start + len(form) + _CONTEXT]
                    return Finding(FAIL, f"{path.name} has the prohibited {quoted(term)}, in {quoted(passage)}.")
            for pattern in self.patterns:
                # Also as written, since normalising removes the line breaks or characters that a pattern may look for.
                for forms in (self.normalize, [form for form in self.normalize if form == "case"]):
                    if (match := _match(pattern, written, forms)) is not None:
                        return Finding(FAIL, f"{path.name} has {quoted(match)}, prohibited by {quoted(pattern)}.")
        return Finding(PASS, f"{path.name} has none of {quoted_each(self.terms + self.patterns)}.")
