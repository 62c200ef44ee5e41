"""What people have said, and what they had seen when they said it."""

from typing import Self

from django.db import models
from django.utils import timezone

from reviewapp.cases.models import Candidate, Subject
from reviewapp.core.answers import Answer
from reviewapp.projects.models import ClaimVersion, Member, Project
from reviewapp.reviews.models.queues import About, Lease, Seat
from reviewapp.storage.append_only import AppendOnly, Verdict, VerdictQuerySet


class LabelQuerySet(VerdictQuerySet):
    def counted(self, project: Project) -> Self:
        """Each person's last independent label."""
        return self.filter(standing=Label.Standing.INDEPENDENT).in_force(project.published_batch)


class Label(Verdict):
    """For a pair, A is the subject's candidate and B its rival, whichever was shown first."""

    class Standing(models.TextChoices):
        INDEPENDENT = "independent"
        LATE = "late", "Came after its seat had passed to someone else"
        NOT_BLIND = "not_blind", "Made after seeing verdicts or other people's labels"
        PRACTICE = "practice", "On a gold item, in training or in a test"
        RETRACTION = "retraction", "Takes back the label that it replaces; its note says why"

    subject = models.ForeignKey(Subject, models.PROTECT, db_index=False, related_name="labels")
    claim = models.ForeignKey(ClaimVersion, models.PROTECT, related_name="given_labels")
    member = models.ForeignKey(Member, models.PROTECT, db_index=False)
    seat = models.ForeignKey(Seat, models.PROTECT, null=True, db_index=False)
    lease = models.ForeignKey(Lease, models.PROTECT, null=True, db_index=False, related_name="labels")
    standing = models.CharField(max_length=16, choices=Standing, default=Standing.INDEPENDENT)
    extra = models.BooleanField(default=False, help_text="Asked for because others differed, so no fair overlap.")
    value = models.CharField(max_length=150)
    reason = models.TextField(default="")
    note = models.TextField(default="")
    quote = models.TextField(default="")
    quoted_from = models.CharField(max_length=16, default="")
    seconds = models.FloatField(null=True, help_text="From being shown the item to submitting it.")

    objects = LabelQuerySet.as_manager()  # type: ignore[misc]

    class Meta(Verdict.Meta):
        indexes = [
            *Verdict.Meta.indexes,
            models.Index(fields=["subject"], name="label_by_subject"),
            models.Index(fields=["member"], condition=models.Q(standing="practice"), name="practice_by_member"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["subject", "claim", "member", "replaces"],
                condition=models.Q(standing="independent"),
                name="one_independent_label_per_person",
            ),
            models.UniqueConstraint(
                fields=["seat", "subject", "claim", "replaces"],
                condition=models.Q(standing="independent", seat__isnull=False),
                name="one_label_per_seat",
            ),
        ]

    @property
    def answer(self) -> Answer:
        return Answer(*(getattr(self, name) for name in Answer._fields))


class Reveal(AppendOnly):
    """This person has seen what others said of this candidate."""

    class Saw(models.TextChoices):
        DECISION = "decision", "Its decision, in a list. Only what they go on to correct is no longer blind"
        LABELS = "labels", "People's labels or a ruling"
        VERDICTS = "verdicts", "The graders' verdicts, and perhaps all the rest"

    UNBLINDING = (Saw.LABELS, Saw.VERDICTS)

    candidate = models.ForeignKey(Candidate, models.PROTECT, db_index=False)
    member = models.ForeignKey(Member, models.PROTECT, db_index=False)
    saw = models.CharField(max_length=8, choices=Saw)
    newest_claim = models.BigIntegerField(help_text="Nothing had been said of later versions, so they are still blind.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["candidate", "member", "saw", "newest_claim"], name="one_reveal")
        ]


class Ruling(Verdict):
    """Blind rulings form one chain, which is the reference. Second looks form another, which only decides."""

    class Cause(models.TextChoices):
        REVIEWER_SLIP = "reviewer_slip", "Reviewer slip"
        UNCLEAR_RUBRIC = "unclear_rubric", "Unclear rubric"
        MISSING_EVIDENCE = "missing_evidence", "Missing evidence"
        TRULY_AMBIGUOUS = "truly_ambiguous", "Truly ambiguous"

    subject = models.ForeignKey(Subject, models.PROTECT, db_index=False, related_name="rulings")
    claim = models.ForeignKey(ClaimVersion, models.PROTECT)
    lead = models.ForeignKey(Member, models.PROTECT, null=True, db_index=False, help_text="Null when imported.")
    blind = models.BooleanField(default=True, help_text="Made without having seen the graders' verdicts.")
    own_label = models.BooleanField(default=False, help_text="The lead had labelled it, and no other could rule.")
    sides_swapped = models.BooleanField(default=False, help_text="For a pair: the rationale calls the rival A.")
    value = models.CharField(max_length=150)
    reason = models.TextField(default="", help_text="That of the label which it adopts.")
    rationale = models.TextField(default="")
    cause = models.CharField(max_length=20, choices=Cause, default="")

    class Meta(Verdict.Meta):
        constraints = [models.UniqueConstraint(fields=["subject", "claim", "blind", "replaces"], name="ruling_chain")]


class Lesson(About):
    """A ruled subject put to use: shown beside its claim, or slipped into queues to check on reviewers."""

    class Kind(models.TextChoices):
        EXAMPLE = "example"
        GOLD = "gold"

    subject = models.ForeignKey(Subject, models.PROTECT, db_index=False)
    claim = models.ForeignKey(ClaimVersion, models.PROTECT, related_name="lessons")
    kind = models.CharField(max_length=8, choices=Kind)
    active = models.BooleanField(default=True, help_text="The row stays, as people remember an example's answer.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["subject", "claim", "kind"], name="one_lesson")]
