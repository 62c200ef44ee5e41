from django.db import models
from django.utils import timezone

from reviewapp.cases.models import Candidate, Subject
from reviewapp.core.spending import Limit, Spend
from reviewapp.projects.models import ClaimVersion, Member, Project
from reviewapp.storage.append_only import AppendOnly, Verdict
from reviewapp.storage.fields import JSONText


class Endpoint(models.Model):
    """Added by the operator alone. The key is never stored: only the name of the variable that holds it."""

    name = models.CharField(max_length=64, unique=True)
    api = models.CharField(max_length=16)
    url = models.CharField(max_length=500)
    key_env = models.CharField(max_length=150, default="")
    concurrency = models.PositiveIntegerField(default=8)
    calls_per_minute = models.PositiveIntegerField(null=True)
    timeout = models.FloatField(default=60)

    holder = models.CharField(max_length=24, default="", help_text="The one worker that may call it just now.")
    held_until = models.DateTimeField(default=timezone.now)
    next_call_at = models.FloatField(default=0, help_text="Seconds since 1970; carries the rate limit between holders.")


class Grader(models.Model):
    """One version of a check, a judge or an imported source, for one version of a claim."""

    class Kind(models.TextChoices):
        CHECK = "check"
        JUDGE = "judge"
        IMPORTED = "imported"

    claim = models.ForeignKey(ClaimVersion, models.PROTECT, related_name="graders")
    kind = models.CharField(max_length=16, choices=Kind)
    name = models.CharField(max_length=150)
    number = models.PositiveIntegerField(default=1)
    config = JSONText(default=dict)
    price = JSONText(null=True)
    current = models.BooleanField(default=True)
    batch = models.BigIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["claim", "kind", "name", "number"], name="grader_version")]


class Resolution(models.Model):
    """A model that has answered for a judge. The first shares the judge's version; each later one is a new version."""

    grader = models.ForeignKey(Grader, models.PROTECT, related_name="resolutions", db_index=False)
    model = models.CharField(max_length=400)
    number = models.PositiveIntegerField()
    last_answered_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["grader", "model"], name="one_resolution")]


class Grade(Verdict):
    subject = models.ForeignKey(Subject, models.PROTECT, db_index=False, related_name="grades")
    grader = models.ForeignKey(Grader, models.PROTECT, db_index=False, related_name="grades")
    resolution = models.ForeignKey(Resolution, models.PROTECT, null=True, db_index=False)
    outcome = models.CharField(max_length=150)
    score = models.FloatField(null=True)
    flag = models.CharField(max_length=16, default="", help_text="boundary, split_vote or order_sensitive.")
    evidence = models.TextField(default="", help_text="Why: a check's findings, a judge's reason, or the error.")
    raw = models.TextField(default="", help_text="An imported judge's reply. Our own judges' are in JudgeCall.")

    class Meta(Verdict.Meta):
        constraints = [models.UniqueConstraint(fields=["subject", "grader", "replaces"], name="grade_chain")]


class Run(models.Model):
    """One stretch of judging, with what it has spent. A project has at most one that is open."""

    class State(models.TextChoices):
        RUNNING = "running", "Running"
        OVER_BUDGET = "over_budget", "Waiting for budget"
        FAILED = "failed", "Stopped by a fault"
        FINISHED = "finished", "Finished"
        CANCELLED = "cancelled", "Cancelled"
        SPENT = "spent", "Reached its budget"

    project = models.ForeignKey(Project, models.PROTECT, related_name="runs")
    started_by = models.ForeignKey(Member, models.PROTECT, null=True, db_index=False)
    automatic = models.BooleanField(default=False)
    state = models.CharField(max_length=16, choices=State, default=State.RUNNING)
    message = models.TextField(default="")
    started_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True)
    retry_at = models.DateTimeField(null=True, default=timezone.now, help_text="Null: only when someone resumes it.")

    cost_limit = models.FloatField(null=True)
    token_limit = models.BigIntegerField(null=True)
    candidates = models.BigIntegerField(default=0)
    calls = models.BigIntegerField(default=0)
    cache_hits = models.BigIntegerField(default=0)
    errors = models.BigIntegerField(default=0)
    tokens = models.BigIntegerField(default=0)
    cost = models.FloatField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project"], condition=models.Q(ended_at=None), name="one_open_run")
        ]

    @property
    def limit(self) -> Limit:
        return Limit(self.token_limit, self.cost_limit)

    @property
    def spend(self) -> Spend:
        return Spend(self.tokens, self.cost)


class DailySpend(models.Model):
    project = models.ForeignKey(Project, models.PROTECT, db_index=False)
    day = models.DateField()
    tokens = models.BigIntegerField(default=0)
    cost = models.FloatField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "day"], name="one_spend_a_day")]


class JudgeCall(AppendOnly):
    """One reply behind a judge's grade, which it shares a subject, grader and `replaces` with. Also the cache."""

    subject = models.ForeignKey(Subject, models.PROTECT, related_name="judge_calls")
    grader = models.ForeignKey(Grader, models.PROTECT, db_index=False)
    replaces = models.BigIntegerField()
    run = models.ForeignKey(Run, models.PROTECT, db_index=False, related_name="+")
    swapped = models.BooleanField()
    vote = models.PositiveSmallIntegerField()

    key = models.CharField(max_length=32, db_index=True, help_text="A hash of all that the reply depends on.")
    cached = models.BooleanField()
    outcome = models.CharField(max_length=150)
    reason = models.TextField()
    raw = models.TextField()
    model = models.CharField(max_length=200)
    fingerprint = models.CharField(max_length=200)
    temperature = models.FloatField(null=True, help_text="As it was sent; null if it was left out.")
    input_tokens = models.BigIntegerField()
    output_tokens = models.BigIntegerField()
    cost = models.FloatField()


class PendingGrading(models.Model):
    """A candidate that lacks a grade. The row goes in the transaction that stores its last one."""

    class Stage(models.TextChoices):
        CHECKS = "checks"
        JUDGES = "judges"

    class Redo(models.TextChoices):
        ERRORS = "errors", "Grades that ended in ERROR"
        OUTDATED = "outdated", "Grades from a model that the judge's alias no longer means"
        CHECKS = "checks", "Checks, since a detail that they may read has changed"

    project = models.ForeignKey(Project, models.PROTECT, db_index=False)
    candidate = models.OneToOneField(Candidate, models.PROTECT)
    stage = models.CharField(max_length=8, choices=Stage, default=Stage.CHECKS)
    redo = models.CharField(max_length=8, choices=Redo, default="")
    worker = models.CharField(max_length=24, default="", db_index=True, help_text="Who holds the lease, if anyone.")
    available_at = models.DateTimeField(default=timezone.now, help_text="When the lease ends.")

    class Meta:
        indexes = [models.Index(fields=["project", "stage", "candidate"], name="pending_by_stage")]
