from typing import Self

from django.db import models
from django.utils import timezone

from reviewapp.cases.models import Candidate, Subject
from reviewapp.projects.models import ClaimVersion, Member, Project
from reviewapp.storage.append_only import AppendOnly, Verdict, VerdictQuerySet
from reviewapp.storage.fields import JSONText, opaque_id


class Queue(models.Model):
    """A sample, with what is needed to weight it. None of that can be recovered after the draw."""

    class Purpose(models.TextChoices):
        CALIBRATION = "calibration"
        AUDIT = "audit"
        ESCALATION = "escalation"

    project = models.ForeignKey(Project, models.PROTECT, related_name="queues", db_index=False)
    name = models.CharField(max_length=120)
    purpose = models.CharField(max_length=16, choices=Purpose)
    claims = models.ManyToManyField(ClaimVersion, related_name="queues")
    overlap = models.PositiveSmallIntegerField()
    standing = models.BooleanField(default=False, help_text="Filled by escalation rules, not drawn.")
    requires = JSONText(default=list, help_text="The qualifications that its reviewers need.")
    seed = models.BigIntegerField()
    frame_batch = models.BigIntegerField(
        default=0, help_text="The frame is the candidates that were current after this import."
    )
    open = models.BooleanField(default=False, help_text="False while it is being drawn, and once it is closed.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="queue_name")]


class Stratum(models.Model):
    queue = models.ForeignKey(Queue, models.CASCADE, related_name="strata")
    name = models.CharField(max_length=200)
    size = models.PositiveBigIntegerField(help_text="How many candidates of the frame it held.")


class Item(models.Model):
    queue = models.ForeignKey(Queue, models.CASCADE, related_name="items", db_index=False)
    candidate = models.ForeignKey(Candidate, models.PROTECT, related_name="items")
    rival = models.ForeignKey(Candidate, models.PROTECT, null=True, related_name="+")
    stratum = models.ForeignKey(Stratum, models.CASCADE, null=True, db_index=False)
    probability = models.FloatField(null=True, help_text="Its chance of being drawn; null in a standing queue.")
    rank = models.PositiveBigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["queue", "rank"], name="item_rank")]


class Seat(models.Model):
    """An item has exactly as many seats as it needs labels, and the constraints keep them to different people."""

    class State(models.TextChoices):
        FREE = "free"
        HELD = "held"
        DONE = "done"
        VOID = "void", "Its revision has been replaced"

    item = models.ForeignKey(Item, models.CASCADE, related_name="seats", db_index=False)
    number = models.PositiveSmallIntegerField()
    # Copied from the item, so that finding the next seat reads one index however long the queue is.
    queue = models.ForeignKey(Queue, models.CASCADE, related_name="seats", db_index=False)
    candidate = models.ForeignKey(Candidate, models.PROTECT, related_name="seats")
    block = models.PositiveBigIntegerField()

    state = models.CharField(max_length=4, choices=State, default=State.FREE)
    member = models.ForeignKey(Member, models.PROTECT, null=True, db_index=False)
    held_until = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["item", "number"], name="seat_number"),
            models.UniqueConstraint(fields=["item", "member"], name="one_seat_per_person"),
            models.CheckConstraint(
                condition=models.Q(state__in=["free", "void"], member=None)
                | models.Q(state__in=["held", "done"], member__isnull=False),
                name="taken_seat_has_a_person",
            ),
        ]
        indexes = [models.Index(fields=["queue", "state", "block"], name="seat_by_state")]


class Lease(models.Model):
    """One person's turn at a seat. Its public id is the only id that a reviewer ever sees."""

    public_id = models.CharField(max_length=24, unique=True, default=opaque_id)
    queue = models.ForeignKey(Queue, models.PROTECT, related_name="leases", db_index=False)
    member = models.ForeignKey(Member, models.PROTECT, db_index=False)
    seat = models.ForeignKey(Seat, models.PROTECT, db_index=False)
    turn = models.PositiveIntegerField()
    labelled_before = models.PositiveIntegerField()
    resume_block = models.PositiveIntegerField(help_text="Earlier blocks have no free seat for this person.")
    sides_swapped = models.BooleanField(default=False, help_text="For a pair: the rival was shown first.")
    started_at = models.DateTimeField(default=timezone.now)
    answers_digest = models.CharField(max_length=64, default="", help_text="Set when submitted, to tell a repeat.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["queue", "member", "turn"], name="one_lease_per_turn")]


class LabelQuerySet(VerdictQuerySet):
    def counted(self, project: Project) -> Self:
        """Each person's last independent label."""
        return self.filter(standing=Label.Standing.INDEPENDENT).in_force(project.published_batch)


class Label(Verdict):
    class Standing(models.TextChoices):
        INDEPENDENT = "independent"
        LATE = "late", "Came after its seat had passed to someone else"
        NOT_BLIND = "not_blind", "Made after seeing verdicts or other people's labels"

    subject = models.ForeignKey(Subject, models.PROTECT, db_index=False, related_name="labels")
    claim = models.ForeignKey(ClaimVersion, models.PROTECT, related_name="given_labels")
    member = models.ForeignKey(Member, models.PROTECT, db_index=False)
    seat = models.ForeignKey(Seat, models.PROTECT, null=True, db_index=False)
    standing = models.CharField(max_length=16, choices=Standing, default=Standing.INDEPENDENT)
    value = models.CharField(max_length=150)
    reason = models.TextField(default="")
    note = models.TextField(default="")
    seconds = models.FloatField(null=True, help_text="From being shown the item to submitting it.")

    objects = LabelQuerySet.as_manager()  # type: ignore[misc]

    class Meta(Verdict.Meta):
        indexes = [*Verdict.Meta.indexes, models.Index(fields=["subject"], name="label_by_subject")]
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


class Reveal(AppendOnly):
    """This person has seen what others said of this candidate, and can no longer label it blind."""

    candidate = models.ForeignKey(Candidate, models.PROTECT, db_index=False)
    member = models.ForeignKey(Member, models.PROTECT, db_index=False)
    verdicts = models.BooleanField(help_text="They saw the graders' verdicts too, not only people's labels.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["candidate", "member", "verdicts"], name="one_reveal")]


class Dispute(models.Model):
    public_id = models.CharField(max_length=24, unique=True, default=opaque_id)
    project = models.ForeignKey(Project, models.PROTECT, db_index=False)
    subject = models.ForeignKey(Subject, models.PROTECT, db_index=False)
    claim = models.ForeignKey(ClaimVersion, models.PROTECT, db_index=False)
    open = models.BooleanField(default=True)
    opened_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["subject", "claim"], name="one_dispute")]
        indexes = [models.Index(fields=["project", "open", "id"], name="dispute_by_project")]


class Ruling(Verdict):
    class Cause(models.TextChoices):
        REVIEWER_SLIP = "reviewer_slip", "Reviewer slip"
        UNCLEAR_RUBRIC = "unclear_rubric", "Unclear rubric"
        MISSING_EVIDENCE = "missing_evidence", "Missing evidence"
        TRULY_AMBIGUOUS = "truly_ambiguous", "Truly ambiguous"

    subject = models.ForeignKey(Subject, models.PROTECT, db_index=False, related_name="rulings")
    claim = models.ForeignKey(ClaimVersion, models.PROTECT, db_index=False)
    lead = models.ForeignKey(Member, models.PROTECT, null=True, db_index=False, help_text="Null when imported.")
    value = models.CharField(max_length=150)
    rationale = models.TextField(default="")
    cause = models.CharField(max_length=20, choices=Cause, default="")

    class Meta(Verdict.Meta):
        constraints = [models.UniqueConstraint(fields=["subject", "claim", "replaces"], name="ruling_chain")]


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
