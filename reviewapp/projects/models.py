import json
from functools import cached_property, lru_cache

from django.conf import settings
from django.db import models
from django.utils import timezone

from reviewapp.core.project_file import Policy
from reviewapp.core.scale import Scale, spelling
from reviewapp.storage.append_only import AppendOnly
from reviewapp.storage.fields import JSONText

_policy = lru_cache(maxsize=64)(Policy.model_validate_json)


class Project(models.Model):
    MAX_SYSTEMS = 200

    slug = models.CharField(max_length=64, unique=True)
    name = models.CharField(max_length=150)
    description = models.TextField(default="")
    policy_settings = JSONText(default=dict)
    systems = JSONText(default=list, help_text="Names to mask for reviewers: the first that were imported.")
    published_batch = models.BigIntegerField(default=0, help_text="Rows from later imports are invisible.")
    settled_through = models.BigIntegerField(
        default=0, help_text="Candidates with higher ids still need their references and decisions worked out."
    )
    held_through = models.BigIntegerField(
        default=0, help_text="Candidates up to this id are not sent to judges until someone starts a run."
    )
    created_at = models.DateTimeField(default=timezone.now)

    @property
    def policy(self) -> Policy:
        return _policy(json.dumps(self.policy_settings))


class ClaimVersion(models.Model):
    """What people and judges are asked never changes within a version. How the answers are used may."""

    ASKED = ("kind", "question", "guidance", "labels", "each")
    POLICY = ("passing", "reasons", "hard", "consensus", "decided_by", "threshold", "requires")

    project = models.ForeignKey(Project, models.PROTECT, related_name="claims")
    key = models.CharField(max_length=64)
    number = models.PositiveIntegerField()
    current = models.BooleanField(default=True)
    position = models.PositiveIntegerField(default=0)
    inferred = models.BooleanField(default=False, help_text="Made by an import, from the labels that it met.")

    kind = models.CharField(max_length=16)
    question = models.TextField()
    guidance = models.TextField()
    labels = JSONText()
    each = models.CharField(max_length=300, default="")

    passing = JSONText()
    reasons = JSONText()
    hard = models.BooleanField()
    consensus = models.CharField(max_length=16)
    decided_by = models.CharField(max_length=150, null=True)
    threshold = models.FloatField()
    requires = models.CharField(
        max_length=64, null=True, help_text="Only a person with this qualification may accept it."
    )

    examples = JSONText(default=list, help_text="From the project file.")
    learned_reasons = JSONText(default=list, help_text="Added from reviewers' notes; the project file leaves them be.")

    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["position", "id"]
        constraints = [
            models.UniqueConstraint(fields=["project", "key", "number"], name="claim_version_number"),
            models.UniqueConstraint(
                fields=["project", "key"], condition=models.Q(current=True), name="one_current_claim_version"
            ),
        ]

    @property
    def pairwise(self) -> bool:
        return self.kind == "pairwise"

    @property
    def reason_codes(self) -> list[str]:
        in_file = set(map(spelling, self.reasons))
        return [*self.reasons, *(code for code in self.learned_reasons if spelling(code) not in in_file)]

    @cached_property
    def scale(self) -> Scale:
        return Scale(tuple(self.labels), "ordinal" if self.kind == "ordinal" else "nominal", frozenset(self.passing))


class Role(models.TextChoices):
    LEAD = "lead"
    REVIEWER = "reviewer"
    AUDITOR = "auditor"
    VIEWER = "viewer"


class Member(models.Model):
    """A person in a project. One known only from imported labels has no user and no role."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="members")
    name = models.CharField(max_length=150)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="memberships")
    role = models.CharField(max_length=16, choices=Role, default="")
    qualifications = JSONText(default=dict, help_text="By name: a note of the credentials, who granted it, and when.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "name"], name="member_name"),
            models.UniqueConstraint(fields=["project", "user"], name="one_membership"),
        ]


class HistoryEntry(AppendOnly):
    """Holds ids and counts, never free text."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="history")
    actor = models.ForeignKey(Member, models.PROTECT, null=True, db_index=False, help_text="Null for the operator.")
    action = models.CharField(max_length=40)
    details = JSONText(default=dict)
