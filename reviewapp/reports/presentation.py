"""The report arranged for reading: what the dashboard and the printable file both show."""

from datetime import datetime
from typing import Any
from urllib.parse import urlencode

from reviewapp.cases.scope import describe_limits
from reviewapp.core.decision import ACCEPT, HUMAN_REVIEW, REJECT
from reviewapp.core.scale import ABSTAIN, ERROR, SKIPPED, UNKNOWN
from reviewapp.grading.models import Grader
from reviewapp.reports import answers, charts, glossary
from reviewapp.reports.findings import grader_finding, reviewers_finding
from reviewapp.reports.report import Request

_NO_VERDICT = {UNKNOWN: "said unknown", ABSTAIN: "abstained", ERROR: "failed to run", SKIPPED: "was skipped"}


def present(request: Request, report: dict[str, Any]) -> dict[str, Any]:
    narrowed = urlencode({name: values for name, values in request.options.items() if name != "compare"}, doseq=True)
    claims = [_claim(key, claim, report, f"claims/{key}/items/?{narrowed}") for key, claim in report["claims"].items()]
    for_people = [claim for claim in claims if not claim["code_only"]]
    return {
        "report": report,
        "scope_words": describe_limits(report["scope"]),
        "answers": answers.four_answers(report),
        "decisions": _decision_bar(report),
        "undecided": report["candidates"] - sum(report["decisions"].values()),
        "claims": for_people,
        "checked_claims": [claim for claim in claims if claim["code_only"]],
        "overall": report["overall"] and _quality(report["overall"]),
        "backlog": [
            row | {name: _moment(row[name]) for name in ("reviews_since", "disputes_since")}
            for row in report["backlog"]
        ],
        "coverage_advice": answers.coverage_sentence(report),
        "labels_advice": answers.labels_sentence(report["next_labels"]),
        **present_audits(report["audits"]),
    }


def present_audits(audits: dict[str, Any]) -> dict[str, Any]:
    by_name = {audit["name"]: audit for audit in audits["rounds"]}
    rounds = [present_round(audit) for audit in reversed(audits["rounds"])]
    drifts = [
        drift
        | {"chart": charts.drift_chart(drift), "by_round": charts.rounds_chart([by_name[n] for n in drift["rounds"]])}
        for drift in audits["drift"]
    ]
    return {"rounds": rounds, "drifts": drifts}


def present_round(audit: dict[str, Any]) -> dict[str, Any]:
    shown = {"drawn_at": _moment(audit["drawn_at"]), "scope_words": describe_limits(audit["scope"])}
    return audit | shown | {"finding": answers.round_finding(audit)}


def _moment(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None


def _decision_bar(report: dict[str, Any]) -> list[dict[str, Any]]:
    segments, start = [], 0.0
    for decision in (ACCEPT, HUMAN_REVIEW, REJECT):
        count = report["decisions"][decision]
        share = count / max(1, report["candidates"])
        segments.append({"decision": decision, "count": count, "start": start, "share": share})
        start += share
    return segments


def _quality(block: dict[str, Any]) -> dict[str, Any]:
    return block | {
        "quality": answers.quality_finding(block),
        "pass_figures": glossary.pass_figures(block),
        "trend_chart": charts.trend_chart(block["trend"]),
    }


def _claim(key: str, claim: dict[str, Any], report: dict[str, Any], items: str) -> dict[str, Any]:
    reviewers = claim["reviewers"]
    graders = [_grader(name, grader, claim, items) for name, grader in claim["graders"].items()]
    unlabelled = not any(claim["sample"]["references"].values())
    return (_quality(claim) if claim["passing"] else claim) | {
        "key": key,
        "items": items,
        "finding": reviewers_finding(reviewers, ordered=claim["kind"] == "ordinal"),
        "figures": glossary.figures(reviewers, glossary.REVIEWER_TERMS),
        "kappas": charts.kappa_map(reviewers["pairs"]),
        "graders": graders,
        "main_grader": answers.main_grader({"graders": dict(enumerate(graders))}),
        "errors": [error for error in report["high_risk_errors"] if error["claim"] == key],
        "meetings": [_meeting(meeting) for meeting in claim.get("win_rates", ())],
        "unlabelled": unlabelled,
        "code_only": unlabelled and [grader["kind"] for grader in graders] == [Grader.Kind.CHECK],
    }


def _meeting(meeting: dict[str, Any]) -> dict[str, Any]:
    columns = [("By people", meeting["by_people"]), ("By the grader", meeting["by_grader"])]
    return meeting | {"finding": answers.meeting_finding(meeting), "columns": columns}


def _grader(name: str, grader: dict[str, Any], claim: dict[str, Any], items: str) -> dict[str, Any]:
    reviewers, outcomes = claim["reviewers"], grader["sample_outcomes"]
    between_people = reviewers.get("alpha_on_traffic", reviewers["alpha"])
    leading = glossary.figures(grader, (glossary.ERROR_TERMS if claim["passing"] else ()) + glossary.KAPPA_TERMS)
    further = glossary.figures(grader, glossary.FURTHER_TERMS)
    curve = grader.get("threshold_curve")
    return grader | {
        "name": name,
        "items": f"{items}&{urlencode({'grader': name})}",
        "finding": grader_finding(grader, claim["passing"]),
        "figures": leading + ([(glossary.BETWEEN_PEOPLE, between_people)] if between_people["n"] else []),
        "further": [(term, figure) for term, figure in further if claim["passing"] or figure["value"] is not None],
        "matrix": charts.confusion_map(grader["confusion"]),
        "scorable": sum(map(sum, grader["confusion"]["rows"])),
        "no_verdict": [(outcomes[outcome], words) for outcome, words in _NO_VERDICT.items() if outcome in outcomes],
        "curve": curve and charts.threshold_chart(curve),
        "curve_figures": glossary.figures(curve or {}, (glossary.AUC,)),
    }
