from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_GET

from reviewapp.demo.judging import Biases
from reviewapp.grading.models import Grader
from reviewapp.projects.access import Action, access_project, may
from reviewapp.reports import glossary
from reviewapp.reports.findings import grader_finding, reviewers_finding
from reviewapp.reports.report import project_report
from reviewapp.reports.scope import Scope
from reviewapp.reviews.disputes import open_disputes
from reviewapp.web.filters import DECISION_NAMES
from reviewapp.web.pages import project_page
from reviewapp.web.queues import queue_rows


@require_GET
def dashboard(request: HttpRequest, project: str) -> HttpResponse:
    member = access_project(request.user, project)
    if not may(member, Action.READ_REPORT):
        return redirect("queues", project)
    report = project_report(Scope(member.project))
    rows = queue_rows(member) if may(member, Action.LABEL) else []
    waiting = [row for row in rows if row["outlook"].available and not (row["paused"] or row["practice"])]
    claims = [_claim_card(key, claim) for key, claim in report["claims"].items()]
    context = {
        "report": report,
        "decisions": _decision_bar(report),
        "undecided": report["candidates"] - sum(report["decisions"].values()),
        "claims": claims,
        "detailed_claims": sorted(claims, key=lambda claim: claim["code_only"]),
        "judge_biases": Biases().describe() if settings.DEMO else [],
        "disputes": open_disputes(member.project).count(),
        "to_label": sum(row["outlook"].available for row in waiting),
        "first_queue": waiting[0] if waiting else None,
    }
    return project_page(request, member, "dashboard.html", context)


def _decision_bar(report: dict[str, Any]) -> list[dict[str, Any]]:
    segments, start = [], 0.0
    for decision in DECISION_NAMES:
        count = report["decisions"][decision]
        share = count / max(1, report["candidates"])
        segments.append({"decision": decision, "count": count, "start": start, "share": share})
        start += share
    return segments


def _claim_card(key: str, claim: dict[str, Any]) -> dict[str, Any]:
    graders = [
        {
            **grader,
            "name": name,
            "finding": grader_finding(grader, claim["passing"]),
            "figures": glossary.figures(grader, glossary.GRADER_TERMS),
            "matrix": _heat_map(grader["confusion"]),
        }
        for name, grader in claim["graders"].items()
    ]
    unlabelled = not any(claim["sample"]["references"].values())
    return claim | {
        "key": key,
        "finding": reviewers_finding(claim["reviewers"], ordered=claim["kind"] == "ordinal"),
        "figures": glossary.figures(claim["reviewers"], glossary.REVIEWER_TERMS),
        "pass_figures": glossary.figures(claim, (glossary.PASS_RATE,)),
        "graders": graders,
        "main_grader": next((grader for grader in graders if grader["decides"]), graders[0] if graders else None),
        "unlabelled": unlabelled,
        "code_only": unlabelled and [grader["kind"] for grader in graders] == [Grader.Kind.CHECK],
    }


def _heat_map(confusion: dict[str, Any]) -> list[dict[str, Any]]:
    """Each cell is shaded, from 0 to 4, by its share of its row."""
    return [
        {
            "label": label,
            "cells": [
                {"count": count, "agrees": row == column, "heat": -(-4 * count // max(1, sum(counts)))}
                for column, count in enumerate(counts)
            ],
        }
        for row, (label, counts) in enumerate(zip(confusion["labels"], confusion["rows"], strict=True))
    ]
