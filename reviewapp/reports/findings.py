"""A claim's figures in plain words, for people who are not statisticians."""

from dataclasses import dataclass
from typing import Any, Literal

from reviewapp.core.stats.figure import Figure
from reviewapp.core.text import counted, listed

Tone = Literal["good", "warn", "bad", "none"]

# Krippendorff's customary marks. They choose the wording only; nothing is gated on them.
RELIABLE, TENTATIVE = 0.8, 0.667
_NEAR_MISSES = " On this ordered scale, near misses count as partial agreement."


@dataclass(frozen=True)
class Finding:
    tone: Tone
    headline: str
    detail: str = ""


def percent(share: float) -> str:
    """Never rounds to 0% or 100% a share that is neither."""
    if share < 0:
        return f"−{percent(-share)}"
    if 0 < share < 0.001 or 0.999 < share < 1:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{share:.1%}".replace(".0%", "%")


def points(difference: float) -> str:
    return f"{100 * difference:.1f} points".replace(".0 ", " ")


def coefficient(value: float, digits: int = 4) -> str:
    return f"{round(value, digits) + 0.0:.{digits}f}".replace("-", "−")


def figure_text(figure: Figure, *, share: bool = False) -> str:
    value, low, high = figure["value"], figure["low"], figure["high"]
    if value is None or low is None or high is None:
        return f"undefined: {figure['why']}"
    if share:
        return f"{percent(value)} [{percent(low)}, {percent(high)}], n={figure['n']:,}"
    return f"{coefficient(value)} [{coefficient(low, 2)}, {coefficient(high, 2)}], n={figure['n']:,}"


def reviewers_finding(reviewers: dict[str, Any], *, ordered: bool) -> Finding:
    alpha, raw = reviewers["alpha"], reviewers["agreement"]
    if raw["value"] is None:
        return Finding("none", "No item has two labels yet", "Agreement needs two people to label the same items.")
    seen = f"They gave the same label {percent(raw['value'])} of the time, on {counted(raw['n'], 'item')}."
    if ordered and alpha["value"] is not None:
        seen += _NEAR_MISSES
    if alpha["value"] is None:
        return Finding("none", "Only one label seen", f"{seen} With one label in use, that cannot be told from chance.")
    if alpha["low"] >= TENTATIVE:
        return Finding("good", "Reviewers agree well" if alpha["value"] >= RELIABLE else "Reviewers mostly agree", seen)
    if alpha["high"] < TENTATIVE:
        return Finding("bad", "Reviewers often disagree", f"{seen} Fix the rubric before the judge.")
    if alpha["value"] >= TENTATIVE:
        return Finding("warn", "Reviewers seem to agree", f"{seen} More labels are needed to be sure.")
    return Finding(
        "warn", "Agreement is in doubt", f"{seen} Allowing for chance that is low, and more labels are needed."
    )


def grader_finding(grader: dict[str, Any], passing: list[str]) -> Finding:
    labels, rows = grader["confusion"]["labels"], grader["confusion"]["rows"]
    cells = [
        (human, said, n)
        for human, row in zip(labels, rows, strict=True)
        for said, n in zip(labels, row, strict=True)
        if n
    ]
    if not cells:
        return Finding("none", "Not yet compared with people", "No item has both its verdict and a human reference.")
    if grader["accuracy"]["value"] is None:
        return Finding("none", "Not enough labels yet", f"Its figures are withheld: {grader['accuracy']['why']}.")
    # In a weighted sample the counts hold far more failures than the traffic does, so they would mislead.
    errors = (
        "" if not passing else _error_rates(grader) if grader["confusion"].get("shares") else _errors(cells, passing)
    )
    kappa, accuracy = grader.get("kappa_quadratic", grader["kappa"]), percent(grader["accuracy"]["value"])
    verdicts, references = {said for _, said, _ in cells}, {human for human, _, _ in cells}
    if len(references) == 1:
        only = f"People gave every item the label {listed(references)}, so its {accuracy} accuracy says little."
        return Finding("none", "Not tested on more than one label", f"{only} {errors}".strip())
    if len(verdicts) == 1:
        constant = f"It answered {listed(verdicts)} every time, so despite {accuracy} accuracy its kappa is 0."
        return Finding("bad", "No better than chance", f"{constant} {errors}".strip())
    detail = f"{errors} It matched people's label on {accuracy} of items.".strip()
    if "kappa_quadratic" in grader:
        detail += _NEAR_MISSES
    if kappa["low"] <= 0:
        return Finding("bad" if kappa["high"] < TENTATIVE else "warn", "Not shown to beat chance", detail)
    if kappa["low"] >= TENTATIVE:
        return Finding("good", "Agrees closely with people", detail)
    if kappa["high"] < TENTATIVE:
        return Finding("bad", "Often disagrees with people", detail)
    return Finding(
        "warn",
        "Seems to agree with people" if kappa["value"] >= TENTATIVE else "Agrees with people only in part",
        detail,
    )


def _error_rates(grader: dict[str, Any]) -> str:
    forms = {
        "false_accept": "It passes about {} of what people fail ({} to {}).",
        "false_reject": "It fails about {} of what they pass ({} to {}).",
    }
    return " ".join(
        form.format(*(percent(grader[key][part]) for part in ("value", "low", "high")))
        for key, form in forms.items()
        if grader[key]["value"] is not None
    )


def _errors(cells: list[tuple[str, str, int]], passing: list[str]) -> str:
    failed = [(human, said, n) for human, said, n in cells if human not in passing]
    passed = [(human, said, n) for human, said, n in cells if human in passing]
    missed = [(human, n) for human, said, n in failed if said in passing]
    sentences = []
    if failed:
        names = sorted({human for human, _ in missed} - {"FAIL"})
        kinds = listed(f"{sum(n for human, n in missed if human == name):,} labelled “{name}”" for name in names)
        share = _some_of(sum(n for _, n in missed), sum(n for _, _, n in failed))
        sentences.append(f"It missed {share} that people failed{f' ({kinds})' if kinds else ''}.")
    if passed:
        share = _some_of(sum(n for _, said, n in passed if said not in passing), sum(n for _, _, n in passed))
        sentences.append(f"It rejected {share} that people passed.")
    return " ".join(sentences)


def _some_of(part: int, whole: int) -> str:
    if whole == 1:
        return "the one item" if part else "none of the 1 item"
    return f"all {whole:,} items" if part == whole else f"{f'{part:,}' if part else 'none'} of the {whole:,} items"
