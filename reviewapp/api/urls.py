from django.urls import path, re_path
from drf_spectacular.views import SpectacularJSONAPIView

from reviewapp.api import disputes, errors, records, report, seats

app_name = "api"
urlpatterns = [
    path("schema", SpectacularJSONAPIView.as_view(), name="schema"),
    path("projects/<slug:project>/records", records.add_records, name="records"),
    path("projects/<slug:project>/queues/<slug:queue>/next", seats.next_seat, name="next"),
    path("projects/<slug:project>/disputes", disputes.list_disputes, name="disputes"),
    path("projects/<slug:project>/disputes/next", disputes.next_dispute, name="next_dispute"),
    path("projects/<slug:project>/report", report.read_report, name="report"),
    path("seats/<slug:seat>/labels", seats.add_labels, name="labels"),
    path("seats/<slug:seat>/correction", seats.correct_labels, name="correction"),
    path("seats/<slug:seat>/skip", seats.skip_seat, name="skip"),
    path("seats/<slug:seat>/flag", seats.flag_seat, name="flag"),
    path("seats/<slug:seat>/reveal", seats.reveal_verdicts, name="verdicts"),
    path("disputes/<slug:dispute>/one-more", disputes.one_more_label, name="one_more"),
    path("disputes/<slug:dispute>", disputes.read_dispute, name="dispute"),
    path("disputes/<slug:dispute>/reveal", disputes.reveal_dispute, name="reveal"),
    path("disputes/<slug:dispute>/ruling", disputes.add_ruling, name="ruling"),
    re_path("", errors.no_such_call, name="unknown"),
]
