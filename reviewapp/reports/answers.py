"""The dashboard's four questions, each answered in a line or two."""

from typing import Any

from reviewapp.core.stats.audits import MET, NOT_MET
from reviewapp.core.stats.figure import Figure
from reviewapp.core.text import counted, listed
from reviewapp.reports.findings import Finding, grader_finding, percent, points, reviewers_finding

QUESTIONS = (
    "Do our reviewers agree?",
    "Can we trust the judge?",
    "How good is the system really?",
    "What should we do next?",
)
# A sample that stands for less of the traffic than this is not called the traffic.
NEARLY_ALL = 0.95
_WORST_FIRST = ("bad", "warn", "good", "none")


def four_answers(report: dict[str, Any]) -> list[tuple[str, Finding]]:
    claims = report["claims"]
    reviewers = {key: reviewers_finding(c["reviewers"], ordered=c["kind"] == "ordinal") for key, c in claims.items()}
    graders = {key: grader_finding(g, c["passing"]) for key, c in claims.items() if (g := main_grader(c))}
    judge = _across(
        graders, "Not compared with people yet", "It needs a grader, and labels on items that it has graded."
    )
    if unclear := [key for key, finding in reviewers.items() if finding.tone == "bad" and key in graders]:
        judge = Finding(judge.tone, judge.headline, f"{judge.detail} Fix the rubric first, for {listed(unclear)}.")
    agreement = _across(reviewers, "Not known yet", "Agreement needs two people to label the same items.")
    return list(zip(QUESTIONS, (agreement, judge, _system(report), _next_step(report)), strict=True))


def main_grader(claim: dict[str, Any]) -> dict[str, Any] | None:
    graders = list(claim["graders"].values())
    return next((grader for grader in graders if grader["decides"]), graders[0] if graders else None)


def _across(findings: dict[str, Finding], unknown: str, needs: str) -> Finding:
    """The worst of the claims' findings, naming the claims that it is about."""
    known = {key: finding for key, finding in findings.items() if finding.tone != "none"}
    if len(findings) == 1:
        return next(iter(findings.values()))
    if not known:
        return Finding("none", unknown, needs)
    worst = min(known.values(), key=lambda finding: _WORST_FIRST.index(finding.tone))
    by_headline: dict[str, list[str]] = {worst.headline: []}
    for key, finding in known.items():
        by_headline.setdefault(finding.headline, []).append(key)
    first, *others = (f"{headline} on {listed(keys)}." for headline, keys in by_headline.items())
    return Finding(worst.tone, worst.headline, " ".join(["On" + first.removeprefix(f"{worst.headline} on"), *others]))


def _system(report: dict[str, Any]) -> Finding:
    deciding = [claim for claim in report["claims"].values() if claim["passing"]]
    if report["overall"] or deciding:
        return quality_finding(report["overall"] or max(deciding, key=lambda claim: claim["pass_rate"]["n"]))
    meetings = [meeting for claim in report["claims"].values() for meeting in claim.get("win_rates", ())]
    return meeting_finding(meetings[0]) if meetings else Finding("none", "No claim says what passes")


def quality_finding(block: dict[str, Any]) -> Finding:
    people, grader, coverage = block["pass_rate"], block["grader_pass_rate"], block["sample"]["coverage"]
    if people["value"] is not None:
        grader = block.get("grader_pass_rate_where_covered", grader)
    by_grader = "" if grader["value"] is None else f"The graders pass {percent(grader['value'])}."
    comparison = comparison_sentence(block["comparison"]) if "comparison" in block else ""
    if people["value"] is None:
        unchecked = f"{by_grader} People's own rate is undefined: {people['why']}. {comparison}"
        return Finding("none", "Not checked by people yet", unchecked.strip())
    detail = f"It is likely from {percent(people['low'])} to {percent(people['high'])}. {by_grader} {comparison}"
    detail += " This is provisional." if block["sample"]["provisional"] else ""
    headline, detail = f"People would pass about {percent(people['value'])}", " ".join(detail.split())
    if coverage < NEARLY_ALL:
        part = f"The sample covers only {percent(coverage)} of the traffic, and these figures are for that part."
        return Finding("warn", f"{headline} of the part sampled", f"{part} {detail}")
    return Finding("none", headline, detail)


def _ahead(difference: Figure, first: str, second: str) -> str | None:
    """Only if the whole interval says so."""
    low, high = difference["low"], difference["high"]
    return None if low is None or high is None or low <= 0 <= high else first if low > 0 else second


def comparison_sentence(comparison: dict[str, Any]) -> str:
    names = comparison["first"] or "(unnamed)", comparison["second"] or "(unnamed)"
    people, grader = comparison["by_people"], comparison["by_grader"]
    better, favoured = _ahead(people, *names), _ahead(grader, *names)
    if better:
        contrary = f", although the graders prefer {favoured}" if favoured not in (None, better) else ""
        return f"By people's labels {better} is better, by about {points(abs(people['value']))}{contrary}."
    leaning = f"The graders prefer {favoured}, but" if favoured else ""
    if people["value"] is None:
        return f"{leaning} people have not confirmed that." if leaning else ""
    return f"{leaning} {'p' if leaning else 'P'}eople's labels do not yet tell {' from '.join(names)}.".strip()


def meeting_finding(meeting: dict[str, Any]) -> Finding:
    first, second = meeting["first"] or "(unnamed)", meeting["second"]
    who, shares = (
        ("people", meeting["by_people"]) if meeting["by_people"]["wins"]["n"] else ("the grader", meeting["by_grader"])
    )
    if shares["wins"]["value"] is None:
        return Finding("none", f"{first} against {second}: not known yet")
    wins, ties, losses = (percent(shares[name]["value"]) for name in ("wins", "ties", "losses"))
    return Finding("none", f"{first} beats {second} on {wins}", f"By {who}, it ties on {ties} and loses on {losses}.")


def round_finding(audit: dict[str, Any]) -> Finding:
    if audit["upper"] is None:
        done = f"{audit['reviews_done']:,} of {counted(audit['reviews'], 'review')} done."
        waits = "disputes wait for a ruling" if audit["reviews_done"] == audit["reviews"] else "it is under way"
        return Finding("none", "No verdict yet", f"{done} There is no verdict while {waits}.")
    found = f"{counted(audit['escapes'], 'escape')} in {counted(audit['size'], 'accepted item')}."
    if doubtful := audit["unknown"] + audit["unfinished"]:
        found += f" Of those items, {doubtful:,} had no usable answer, which counts against the limit."
    if audit["reviews_done"] < audit["reviews"]:
        found = f"It was ended early. {found}"
    if audit["cleared_since"]:
        found += f" The result stands, although {audit['cleared_since']:,} of them got a pass after it was told."
    upper, lower = percent(audit["upper"]), percent(audit["lower"])
    if not audit["census"]:
        bound = f"{found} At most {upper} of accepted outputs are bad, with 95% confidence."
        bound += f" At least {lower} are." if audit["verdict"] == NOT_MET else ""
    else:
        bound = (
            f"{found} Every one was drawn, so {'exactly' if lower == upper else f'from {lower} to'} {upper} are bad."
        )
    if audit["verdict"] is None:
        return Finding("none", "No limit was set", bound)
    limit = percent(audit["limit"])
    if audit["verdict"] == MET:
        return Finding("good", f"The limit of {limit} is met", bound)
    if audit["verdict"] == NOT_MET:
        return Finding("bad", f"The limit of {limit} is not met", bound)
    return Finding(
        "warn", f"Undecided against the limit of {limit}", f"{bound} That neither meets it nor rules it out."
    )


def labels_sentence(option: dict[str, Any] | None) -> str:
    if option is None or not option["allocation"]:
        return ""
    if option["unstarted"]:
        lead = f"Finish “{option['queue']}” first, where {counted(option['unstarted'], 'item')} are still to come. "
    else:
        lead = ""
    where = listed(f"{count:,} from {name}" for name, count in option["allocation"].items())
    more = f"{counted(sum(option['allocation'].values()), 'more label')} ({where})"
    if option["after"] is None:
        return f"{lead}Then {more} are the place to start." if lead else f"{more} are the place to start."
    before = f"from ±{points(option['before'])} " if option["before"] else ""
    return f"{lead}{more} would narrow the pass rate of {option['claim']} {before}to about ±{points(option['after'])}."


def coverage_sentence(report: dict[str, Any]) -> str:
    coverage = min((claim["sample"]["coverage"] or 1 for claim in report["claims"].values()), default=1)
    if coverage >= NEARLY_ALL:
        return ""
    return f"{percent(1 - coverage)} of the traffic is outside the sample. Draw from what no earlier sample covers."


def _next_step(report: dict[str, Any]) -> Finding:
    backlog = report["backlog"]
    disputes, reviews = (sum(row[kind] for row in backlog) for kind in ("disputes", "reviews"))
    urgent = sum(row["reviews"] + row["disputes"] for row in backlog if row["risk"] in ("high", "critical"))
    waiting = f"{counted(reviews, 'review')} to do." if reviews else ""
    waiting += f" High-risk items account for {urgent:,} of all that is waiting." if urgent else ""
    if any(drift["alarm_in"] for drift in report["audits"]["drift"]):
        return Finding(
            "bad", "Look into the audit's drift alarm", "Escapes have been running near the limit, or above it."
        )
    ended = [audit for audit in report["audits"]["rounds"] if audit["verdict"]]
    if ended and ended[-1]["verdict"] == NOT_MET:
        failed = f"“{ended[-1]['name']}” did not meet its limit of {percent(ended[-1]['limit'])}."
        return Finding("bad", "Look into the audit's escapes", failed)
    if disputes:
        return Finding(
            "warn", f"Rule on {counted(disputes, 'dispute')}", f"Figures are provisional until then. {waiting}".strip()
        )
    if reviews:
        return Finding("warn" if urgent else "none", "Work through the queues", waiting)
    if sentence := coverage_sentence(report):
        return Finding("warn", "Sample the rest of the traffic", sentence)
    if sentence := labels_sentence(report["next_labels"]):
        return Finding("none", "Label more, for narrower figures", sentence)
    if not report["candidates"]:
        return Finding("none", "Import some outputs")
    if any(claim["sample"]["kind"] != "labelled" for claim in report["claims"].values()):
        return Finding("good", "Nothing is waiting")
    return Finding("none", "Draw a calibration sample", "Only a random sample can describe the traffic.")
