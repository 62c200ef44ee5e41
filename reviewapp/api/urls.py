from django.urls import path, re_path
from drf_spectacular.views import SpectacularJSONAPIView

from reviewapp.api import disputes, errors, records, report, seats

app_name = "api"
urlpatterns = [
    path("schema", SpectacularJSONAPIView.as_view(), name="schema"),
    path("projects/<slug:project>/records", records.add_records, name="records"),
    path("projects/<slug:project>/queues/<slug:queue>/next", seats.next_seat, name="next"),
    path("projects/<slug:project>/disputes", disputes.list_disputes, name="disputes"),
    path("projects/<slug:project>/report", report.read_report, name="report"),
    path("seats/<slug:seat>/labels", seats.add_labels, name="labels"),
    path("disputes/<slug:dispute>", disputes.read_dispute, name="dispute"),
    path("disputes/<slug:dispute>/reveal", disputes.reveal_dispute, name="reveal"),
    path("disputes/<slug:dispute>/ruling", disputes.add_ruling, name="ruling"),
    re_path("", errors.no_such_call, name="unknown"),
]
