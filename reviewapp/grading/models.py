from django.db import models
from django.utils import timezone

from reviewapp.cases.models import Candidate, Subject
from reviewapp.projects.models import ClaimVersion, Project
from reviewapp.storage.append_only import Verdict
from reviewapp.storage.fields import JSONText


class Endpoint(models.Model):
    """Added by the operator alone. The key is never stored: only the name of the variable that holds it."""

    name = models.CharField(max_length=64, unique=True)
    api = models.CharField(max_length=16)
    url = models.CharField(max_length=500)
    key_env = models.CharField(max_length=150, default="")
    concurrency = models.PositiveIntegerField(default=8)
    timeout = models.FloatField(default=60)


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
    current = models.BooleanField(default=True)
    batch = models.BigIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["claim", "kind", "name", "number"], name="grader_version")]


class Grade(Verdict):
    subject = models.ForeignKey(Subject, models.PROTECT, db_index=False, related_name="grades")
    grader = models.ForeignKey(Grader, models.PROTECT, db_index=False, related_name="grades")
    outcome = models.CharField(max_length=150)
    score = models.FloatField(null=True)
    evidence = models.TextField(default="", help_text="Why: a check's findings, a judge's reason, or the error.")
    raw = models.TextField(default="", help_text="The judge's reply, as it came.")
    provenance = JSONText(default=dict, help_text="The model that answered, its token counts and the like.")

    class Meta(Verdict.Meta):
        constraints = [models.UniqueConstraint(fields=["subject", "grader", "replaces"], name="grade_chain")]


class PendingGrading(models.Model):
    """A candidate that lacks a grade. The row goes in the transaction that stores its grades."""

    project = models.ForeignKey(Project, models.PROTECT, db_index=False)
    candidate = models.OneToOneField(Candidate, models.PROTECT)
    retry_errors = models.BooleanField(default=False)
    worker = models.CharField(max_length=24, default="", db_index=True, help_text="Who holds the lease, if anyone.")
    available_at = models.DateTimeField(default=timezone.now, help_text="When the lease or the pause ends.")

    class Meta:
        indexes = [models.Index(fields=["project", "available_at"], name="pending_by_availability")]
