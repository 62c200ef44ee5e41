"""The report for a terminal."""

from collections.abc import Iterator
from typing import Any

from reviewapp.core.decision import HUMAN_REVIEW
from reviewapp.core.text import counted, listed
from reviewapp.reports import answers, glossary
from reviewapp.reports.findings import figure_text, grader_finding, reviewers_finding

INTERVAL_NOTE = "\nBrackets hold 95% intervals."


def report_lines(report: dict[str, Any]) -> Iterator[str]:
    yield f"{report['project']}: {counted(report['candidates'], 'candidate')}"
    yield f"Final decisions: {_counts(report['decisions'])}"
    if left := report["automatic_decisions"][HUMAN_REVIEW]:
        kinds = {kind: count for kind, count in report["escalations"].items() if kind != "causes"}
        yield f"The graders left {left:,} to people ({_counts(kinds)})"
    if report["pending_grading"]:
        yield f"Waiting to be graded: {report['pending_grading']:,}"
    for question, finding in answers.four_answers(report) if report["claims"] else ():
        yield f"\n{question} {finding.headline}. {finding.detail}".rstrip()
    if report["overall"]:
        yield "\nThe whole rubric"
        yield from _rate_lines(report["overall"])
    for key, claim in report["claims"].items():
        yield f"\n{key} (version {claim['version']})"
        yield from claim_lines(claim)
    for audit in report["audits"]["rounds"]:
        finding = answers.round_finding(audit)
        yield f"\nAudit {audit['name']}: {finding.headline}. {finding.detail}"
    yield INTERVAL_NOTE


def claim_lines(claim: dict[str, Any]) -> Iterator[str]:
    reviewers, sample = claim["reviewers"], claim["sample"]
    if not any(sample["references"].values()):
        yield "  No human labels yet."
        yield from (f"  {name}: {_counts(grader['outcomes'])}" for name, grader in claim["graders"].items())
        return
    finding = reviewers_finding(reviewers, ordered=claim["kind"] == "ordinal")
    yield f"  {finding.headline}. {finding.detail}"
    yield from _figure_lines(reviewers, glossary.REVIEWER_TERMS)
    for pair in reviewers["pairs"]:
        yield _row(f"Kappa, {pair['a']} and {pair['b']}", figure_text(pair["kappa"]))
    yield f"  On {sample['description']}{' (provisional)' if sample['provisional'] else ''}:"
    yield from _rate_lines(claim)
    for name, grader in claim["graders"].items():
        finding = grader_finding(grader, claim["passing"])
        yield f"  {name}: {finding.headline}. {finding.detail}"
        yield from _figure_lines(grader, glossary.GRADER_TERMS)
        yield _row("Outcomes", _counts(grader["outcomes"]))
        labels = grader["confusion"]["labels"]
        for label, counts in zip(labels, grader["confusion"]["rows"], strict=True):
            yield _row(f"People said {label}", _counts(dict(zip(labels, counts, strict=True))))


def _rate_lines(block: dict[str, Any]) -> Iterator[str]:
    shares = [(term.name, figure) for term, figure in glossary.pass_figures(block)]
    for name, system in block.get("systems", {}).items():
        shares += [(f"{name}, by the grader", system["grader_pass_rate"]), (f"{name}, by people", system["pass_rate"])]
    shares += [(f"Failures that are {row['reason']}", row["share"]) for row in block.get("reasons", ())]
    yield from (_row(name, figure_text(figure, share=True)) for name, figure in shares)
    for finding in map(answers.meeting_finding, block.get("win_rates", ())):
        yield f"    {finding.headline}. {finding.detail}"


def _figure_lines(block: dict[str, Any], terms: tuple[glossary.Term, ...]) -> Iterator[str]:
    return (_row(term.name, figure_text(figure, share=term.share)) for term, figure in glossary.figures(block, terms))


def _row(name: str, value: str) -> str:
    return f"    {name:<32} {value}"


def _counts(counts: dict[str, int]) -> str:
    return listed(f"{name}: {count:,}" for name, count in counts.items()) or "none"
