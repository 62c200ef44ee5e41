from django.db import models
from django.utils import timezone

from reviewapp.projects.models import Project
from reviewapp.storage.fields import JSONText


class Batch(models.Model):
    """One import. Its rows carry its id, and stay invisible until the project's `published_batch` reaches it."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="batches")
    sources = JSONText(default=list)
    writing = models.BooleanField(default=True)
    abandoned = models.BooleanField(default=False)
    heartbeat = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project"], condition=models.Q(writing=True), name="one_import_at_a_time")
        ]


class Case(models.Model):
    project = models.ForeignKey(Project, models.PROTECT, db_index=False)
    key = models.CharField(max_length=32, help_text="A hash of the id, or of the input where there is no id.")
    source_id = JSONText(null=True, help_text="The id as it was imported.")
    batch = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="case_key")]


def is_current(project: Project, through: str = "") -> models.Q:
    """Matches the latest published revision of each candidate. `through` is the path to it, as in "candidate__"."""
    published = project.published_batch
    here = models.Q((f"{through}project", project.id), (f"{through}batch__lte", published))
    return here & (models.Q((f"{through}replaced_in", 0)) | models.Q((f"{through}replaced_in__gt", published)))


def source_id_is(text: str) -> models.Q:
    """Matches candidates by the id of their record, whether that was text or a number."""
    return models.Q(case__source_id__in=[text, int(text)] if text.isdecimal() and text == str(int(text)) else [text])


class CandidateQuerySet(models.QuerySet["Candidate"]):
    def current(self, project: Project) -> "CandidateQuerySet":
        return self.filter(is_current(project))


class Candidate(models.Model):
    """One revision of one system's output for a case."""

    DETAILS = ("tags", "risk", "time", "meta", "latency", "cost")

    project = models.ForeignKey(Project, models.PROTECT, db_index=False)
    case = models.ForeignKey(Case, models.PROTECT, db_index=False)
    system = models.CharField(max_length=150)
    run = models.CharField(max_length=150)
    digest = models.CharField(max_length=32, help_text="A hash of the content.")
    revision = models.PositiveIntegerField(default=1)
    batch = models.BigIntegerField()
    replaced_in = models.BigIntegerField(default=0, help_text="The import that brought the next revision, or 0.")

    tags = JSONText(default=dict)
    risk = models.CharField(max_length=16, default="")
    time = models.DateTimeField(null=True)
    meta = JSONText(default=dict)
    latency = models.FloatField(null=True)
    cost = models.FloatField(null=True)

    objects = CandidateQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["case", "system", "run", "digest"], name="candidate_content")]
        indexes = [models.Index(fields=["project", "id"], name="candidate_by_project")]


class Content(models.Model):
    """What graders and reviewers read: input, output, evidence, trace, state and reference.

    It stands apart so that counting and sampling candidates never reads their text.
    """

    candidate = models.OneToOneField(Candidate, models.PROTECT, related_name="content")
    fields = JSONText()


class Subject(models.Model):
    """What a claim is applied to: a candidate, one element of a list in it, or it and a rival."""

    candidate = models.ForeignKey(Candidate, models.PROTECT, db_index=False, related_name="subjects")
    part = models.CharField(
        max_length=200, default="", help_text="Empty for the whole candidate; else names the element or the pair."
    )
    rival = models.ForeignKey(Candidate, models.PROTECT, null=True, related_name="+")
    each = models.CharField(max_length=300, default="", help_text="For an element: the path to its list.")
    position = models.PositiveSmallIntegerField(default=0)
    element = JSONText(default=None)
    retired = models.BooleanField(default=False, help_text="Its list no longer holds it.")
    batch = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["candidate", "part"], name="subject_part")]

    @property
    def sides(self) -> list[int]:
        return [self.candidate_id, *filter(None, [self.rival_id])]


class Touch(models.Model):
    """An import changed something about a candidate that was already there, and it has yet to be settled."""

    project = models.ForeignKey(Project, models.PROTECT)
    candidate = models.ForeignKey(Candidate, models.PROTECT)
    batch = models.BigIntegerField()
    details = JSONText(help_text="New tags, risk and the like, to take effect once the batch is published.")
