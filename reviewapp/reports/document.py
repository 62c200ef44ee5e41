"""The report as one self-contained, printable file."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string
from django.utils import timezone

from reviewapp.reports.presentation import present
from reviewapp.reports.report import Request


def html_document(request: Request, report: dict[str, Any]) -> str:
    project = request.scope.project
    used = {name for claim in report["claims"].values() for name in claim["sample"]["draws"]}
    context = {
        "project": project,
        "printed": True,
        "made_at": timezone.now(),
        "release": version("reviewapp"),
        "stylesheet": "".join(Path(str(finders.find(name))).read_text() for name in ("app.css", "report.css")),
        "draws": project.queues.filter(name__in=used),
    }
    return render_to_string("report.html", context | present(request, report))
