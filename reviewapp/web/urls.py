from django.contrib.auth import views as auth
from django.urls import path

from reviewapp.web import accounts, dashboard, disputes, explorer, grading, home, queues, review

_set_password = auth.PasswordResetConfirmView.as_view(
    template_name="accounts/set_password.html", post_reset_login=True, success_url="/"
)

urlpatterns = [
    path("", home.home, name="home"),
    path("healthz", home.health, name="health"),
    path("accounts/login/", auth.LoginView.as_view(template_name="accounts/login.html"), name="login"),
    path("accounts/logout/", auth.LogoutView.as_view(), name="logout"),
    path("accounts/password/<uidb64>/<token>/", _set_password, name="set_password"),
    path("accounts/enter/<slug:secret>/", accounts.enter_demo, name="enter_demo"),
    path("p/<slug:project>/", dashboard.dashboard, name="dashboard"),
    path("p/<slug:project>/grading/", grading.grading, name="grading"),
    path("p/<slug:project>/grading/progress/", grading.progress, name="progress"),
    path("p/<slug:project>/candidates/", explorer.candidate_list, name="candidates"),
    path("p/<slug:project>/candidates/withheld/", explorer.withheld_list, name="withheld"),
    path("p/<slug:project>/candidates/<int:candidate>/", explorer.candidate_page, name="candidate"),
    path("p/<slug:project>/candidates/<int:candidate>/prompts/", explorer.prompts_page, name="prompts"),
    path("p/<slug:project>/queues/", queues.queue_list, name="queues"),
    path("p/<slug:project>/queues/<slug:queue>/review/", review.review, name="review"),
    path("p/<slug:project>/disputes/", disputes.dispute_list, name="disputes"),
    path("p/<slug:project>/disputes/<slug:dispute>/", disputes.adjudicate, name="dispute"),
    path("p/<slug:project>/disputes/<slug:dispute>/reveal/", disputes.reveal, name="reveal"),
]
