"""What follows from grades, labels and rulings."""

from django.db import models
from django.utils import timezone

from reviewapp.cases.models import Candidate, Subject
from reviewapp.projects.models import ClaimVersion, Member, Project
from reviewapp.storage.fields import JSONText, opaque_id


class Dispute(models.Model):
    public_id = models.CharField(max_length=24, unique=True, default=opaque_id)
    project = models.ForeignKey(Project, models.PROTECT, db_index=False)
    subject = models.ForeignKey(Subject, models.PROTECT, db_index=False, related_name="disputes")
    claim = models.ForeignKey(ClaimVersion, models.PROTECT, db_index=False)
    open = models.BooleanField(default=True)
    opened_at = models.DateTimeField(default=timezone.now)
    priority = models.PositiveSmallIntegerField(help_text="By its candidate's risk: 0 comes first.")
    held_by = models.ForeignKey(Member, models.PROTECT, null=True)
    held_until = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["subject", "claim"], name="one_dispute")]
        indexes = [models.Index(fields=["project", "open", "priority", "id"], name="dispute_order")]


class Reference(models.Model):
    """What people say of a subject. Worked out from its labels and rulings, in the transaction that adds one."""

    class Source(models.TextChoices):
        RULING = "ruling"
        CONSENSUS = "consensus"
        LONE = "lone"
        DISPUTED = "disputed"
        WAITING = "waiting", "The labels so far differ, and more are due"

    subject = models.ForeignKey(Subject, models.PROTECT, db_index=False, related_name="references")
    claim = models.ForeignKey(ClaimVersion, models.PROTECT)
    source = models.CharField(max_length=16, choices=Source)
    value = models.CharField(max_length=150, null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["subject", "claim"], name="one_reference")]


class Decision(models.Model):
    """Worked out from grades and references. A candidate that is still being graded has none."""

    candidate = models.OneToOneField(Candidate, models.PROTECT, related_name="decision")
    automatic = models.CharField(max_length=12)
    automatic_causes = JSONText()
    automatic_score = models.FloatField(null=True)
    final = models.CharField(max_length=12)
    final_causes = JSONText()
    final_score = models.FloatField(null=True)


class NewSlice(models.Model):
    """One of the first candidates with some value of a watched tag."""

    project = models.ForeignKey(Project, models.PROTECT, db_index=False)
    candidate = models.ForeignKey(Candidate, models.PROTECT)
    tag = models.CharField(max_length=150)
    key = models.CharField(max_length=32, help_text="A hash of the tag and its value.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key", "candidate"], name="one_sighting")]
