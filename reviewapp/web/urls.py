from django.contrib.auth import views as auth
from django.urls import path

from reviewapp.web import (
    accounts,
    adjudication,
    audits,
    dashboard,
    disputes,
    draws,
    explorer,
    flags,
    grading,
    home,
    own_work,
    people,
    queues,
    review,
    rubric,
    seats,
)

_set_password = auth.PasswordResetConfirmView.as_view(
    template_name="accounts/set_password.html", post_reset_login=True, success_url="/"
)
_in_project = [
    ("", dashboard.dashboard, "dashboard"),
    ("report.html", dashboard.download, "download"),
    ("claims/<slug:claim>/items/", dashboard.item_list, "items"),
    ("audits/", audits.audit_list, "audits"),
    ("audits/plan/", audits.plan_audit, "plan_audit"),
    ("audits/rounds/<slug:queue>/", audits.audit_page, "audit"),
    ("draw/", draws.draw, "draw"),
    ("queues/<slug:queue>/extend/", draws.extend, "extend"),
    ("grading/", grading.grading, "grading"),
    ("grading/progress/", grading.progress, "progress"),
    ("candidates/", explorer.candidate_list, "candidates"),
    ("candidates/withheld/", explorer.withheld_list, "withheld"),
    ("candidates/<int:candidate>/", explorer.candidate_page, "candidate"),
    ("candidates/<int:candidate>/prompts/", explorer.prompts_page, "prompts"),
    ("candidates/<int:candidate>/second-look/", adjudication.second_look, "second_look"),
    ("queues/", queues.queue_list, "queues"),
    ("queues/<slug:queue>/", queues.queue_page, "queue"),
    ("queues/<slug:queue>/review/", review.review, "review"),
    ("queues/<slug:queue>/recall/", review.recall, "recall"),
    ("seats/<slug:seat>/skip/", seats.skip, "skip"),
    ("seats/<slug:seat>/flag/", seats.flag, "raise_flag"),
    ("seats/<slug:seat>/hold/", seats.hold, "hold"),
    ("seats/<slug:seat>/guide/", seats.guide, "guide"),
    ("seats/<slug:seat>/verdicts/", seats.verdicts, "verdicts"),
    ("labels/", own_work.own_labels, "own_labels"),
    ("labels/rulings/", own_work.own_rulings, "own_rulings"),
    ("disputes/", disputes.dispute_list, "disputes"),
    ("disputes/settled/", disputes.settled_list, "settled"),
    ("disputes/conflicts/", disputes.conflict_list, "conflicts"),
    ("disputes/flags/", flags.flag_list, "flags"),
    ("disputes/flags/<slug:flag>/", flags.flag_page, "flag"),
    ("disputes/next/", adjudication.next_dispute, "next_dispute"),
    ("disputes/<slug:dispute>/", adjudication.adjudicate, "dispute"),
    ("disputes/<slug:dispute>/reveal/", adjudication.reveal, "reveal"),
    ("disputes/<slug:dispute>/one-more/", adjudication.one_more, "one_more"),
    ("rubric/", rubric.rubric_page, "rubric"),
    ("rubric/claims/<slug:claim>/", rubric.change_claim, "change_claim"),
    ("rubric/rulings/<int:ruling>/", rubric.set_lesson, "set_lesson"),
    ("people/", people.people, "people"),
    ("people/<int:member>/", people.person, "person"),
]

urlpatterns = [
    path("", home.home, name="home"),
    path("healthz", home.health, name="health"),
    path("accounts/login/", auth.LoginView.as_view(template_name="accounts/login.html"), name="login"),
    path("accounts/logout/", auth.LogoutView.as_view(), name="logout"),
    path("accounts/password/<uidb64>/<token>/", _set_password, name="set_password"),
    path("accounts/enter/<slug:secret>/", accounts.enter_demo, name="enter_demo"),
    *(path(f"p/<slug:project>/{route}", view, name=name) for route, view, name in _in_project),  # type: ignore[call-overload]
]
