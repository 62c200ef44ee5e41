"""What people are asked, and whose turn it is."""

from functools import cached_property

from django.db import models
from django.utils import timezone

from reviewapp.cases.models import Candidate
from reviewapp.projects.models import ClaimVersion, Member, Project
from reviewapp.storage.fields import JSONText, opaque_id


class About(models.Model):
    """A row about one candidate, or about it and a rival."""

    candidate = models.ForeignKey(Candidate, models.PROTECT, related_name="%(class)ss")
    rival = models.ForeignKey(Candidate, models.PROTECT, null=True, related_name="+", db_index=False)

    class Meta:
        abstract = True

    @property
    def sides(self) -> list[int]:
        return [self.candidate_id, *filter(None, [self.rival_id])]


class Schedule(models.Model):
    """An audit that repeats."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="schedules", db_index=False)
    name = models.CharField(max_length=64)
    every = models.CharField(max_length=8)
    plan = JSONText()
    terms = JSONText()
    owner = models.ForeignKey(Member, models.PROTECT, null=True, db_index=False, related_name="+")
    next_at = models.DateTimeField(null=True, help_text="Null once it is stopped.")
    problem = models.TextField(default="", help_text="Why the last period has no round, if it has none.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "name"], condition=~models.Q(next_at=None), name="schedule_name")
        ]


class Queue(models.Model):
    """A sample, with what is needed to weight it. None of that can be recovered after the draw."""

    class Purpose(models.TextChoices):
        CALIBRATION = "calibration"
        AUDIT = "audit"
        DISCOVERY = "discovery"
        ESCALATION = "escalation"
        TRAINING = "training"
        TEST = "test"
        PICKED = "picked", "Hand-picked"
        FOLLOW_UP = "follow_up", "Follow-up"

    class State(models.TextChoices):
        DRAWING = "drawing"
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    LIVE = (State.OPEN, State.PAUSED)
    # Everyone does every item of these, so they have no seats, and their labels count for nothing else.
    PRACTICE = (Purpose.TRAINING, Purpose.TEST)

    project = models.ForeignKey(Project, models.PROTECT, related_name="queues", db_index=False)
    name = models.CharField(max_length=120)
    purpose = models.CharField(max_length=16, choices=Purpose)
    state = models.CharField(max_length=8, choices=State, default=State.DRAWING)
    claims = models.ManyToManyField(ClaimVersion, related_name="queues")
    overlap = models.PositiveSmallIntegerField()
    overlap_share = models.FloatField(default=1, help_text="The other items have one seat.")
    standing = models.BooleanField(default=False, help_text="Filled by escalation rules, not drawn.")
    seed = models.BigIntegerField()
    frame_batch = models.BigIntegerField(
        default=0, help_text="The frame is the candidates that were current after this import."
    )
    scope = JSONText(default=dict, help_text="The limits of its frame, as they were typed.")
    graders = JSONText(default=list, help_text="Each deciding claim, with its grader and model at the draw.")
    declared = models.BooleanField(default=False, help_text="Drawn elsewhere, and said to be random on import.")
    earlier_claims = JSONText(default=list, help_text="Claim versions that it asked before a re-queue.")
    escape_limit = models.FloatField(null=True, help_text="For an audit: the share of bad outputs that it tests for.")
    told = JSONText(default=dict, help_text="For an audit: each candidate that its result has shown as not clean.")
    schedule = models.ForeignKey(Schedule, models.PROTECT, null=True, related_name="rounds")
    grants = models.CharField(max_length=64, default="", help_text="For a test: the qualification that it earns.")
    pass_mark = models.FloatField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    owner = models.ForeignKey(Member, models.PROTECT, null=True, db_index=False, related_name="+")
    reviewers = JSONText(default=list, help_text="Member ids. Empty for everyone who may label.")
    requires = JSONText(default=list, help_text="Qualifications, beside those that its claims require.")
    due = models.DateField(null=True)
    gold_share = models.FloatField(default=0)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="queue_name")]

    @cached_property
    def asked(self) -> list[ClaimVersion]:
        return list(self.claims.all())

    @property
    def oldest_claim(self) -> int:
        return min(claim.id for claim in self.asked)

    @property
    def practice(self) -> bool:
        return self.purpose in self.PRACTICE

    @property
    def qualifications(self) -> list[str]:
        """Practice is how a claim's qualification is earned, so it does not need it."""
        of_claims = set() if self.practice else {claim.requires for claim in self.asked if claim.requires}
        return sorted({*self.requires, *of_claims})

    @property
    def overdue(self) -> bool:
        return self.due is not None and self.due < timezone.localdate()

    def names(self, member_id: int) -> bool:
        return not self.reviewers or member_id in self.reviewers

    def admits(self, member: Member) -> bool:
        return self.names(member.id) and member.qualifications.keys() >= set(self.qualifications)


class Stratum(models.Model):
    queue = models.ForeignKey(Queue, models.CASCADE, related_name="strata")
    name = models.CharField(max_length=200)
    size = models.PositiveBigIntegerField(help_text="How many candidates of the frame it held.")
    members = models.BinaryField(help_text="Their ids, packed. A decision may change later, but a stratum never does.")
    verdict = models.BooleanField(null=True, help_text="Whether the graders passed them, if it is that kind.")


class Item(About):
    queue = models.ForeignKey(Queue, models.CASCADE, related_name="items", db_index=False)
    stratum = models.ForeignKey(Stratum, models.CASCADE, null=True, db_index=False)
    probability = models.FloatField(null=True, help_text="Its chance of being drawn; null if it was not drawn.")
    rank = models.PositiveBigIntegerField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["queue", "rank"], name="item_rank")]


class Seat(About):
    """An item has exactly as many seats as it needs labels, and the constraints keep them to different people."""

    class State(models.TextChoices):
        FREE = "free"
        HELD = "held"
        DONE = "done"
        VOID = "void", "Its revision has been replaced"
        DROPPED = "dropped", "Nobody is to be asked after all"
        RETRACTED = "retracted", "Its labels were retracted, and a new seat took its place"
        BARRED = "barred", "Only keeps someone who labelled it elsewhere from taking an extra seat"

    UNFILLED = (State.FREE, State.HELD)
    WANTED = (*UNFILLED, State.DONE)

    item = models.ForeignKey(Item, models.CASCADE, related_name="seats", db_index=False)
    number = models.PositiveIntegerField()
    extra = models.BooleanField(default=False, help_text="A lead asked for it, because the labels differed.")
    # These and the candidate are copied from the item, so that finding the next seat reads one index.
    queue = models.ForeignKey(Queue, models.CASCADE, related_name="seats", db_index=False)
    block = models.PositiveBigIntegerField()

    state = models.CharField(max_length=10, choices=State, default=State.FREE)
    member = models.ForeignKey(Member, models.PROTECT, null=True, db_index=False)
    held_until = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["item", "number"], name="seat_number"),
            models.UniqueConstraint(fields=["item", "member"], name="one_seat_per_person"),
            models.CheckConstraint(
                condition=models.Q(state__in=["free", "void", "dropped"], member=None)
                | models.Q(state__in=["held", "done", "retracted", "barred"], member__isnull=False),
                name="taken_seat_has_a_person",
            ),
        ]
        indexes = [
            models.Index(fields=["queue", "state", "block"], name="seat_by_state"),
            models.Index(fields=["rival"], condition=models.Q(rival__isnull=False), name="seat_by_rival"),
        ]


class Lease(About):
    """One person's turn at an item. Its public id is the only id that a reviewer ever sees."""

    class Skip(models.TextChoices):
        ASIDE = "aside"
        RECALLED = "recalled", "They have since asked to see it again"

    public_id = models.CharField(max_length=24, unique=True, default=opaque_id)
    queue = models.ForeignKey(Queue, models.PROTECT, related_name="leases", db_index=False)
    member = models.ForeignKey(Member, models.PROTECT, related_name="leases")
    item = models.ForeignKey(Item, models.PROTECT, null=True, help_text="Null for a gold item.")
    seat = models.ForeignKey(Seat, models.PROTECT, null=True, db_index=False, help_text="Null for gold and practice.")
    asked = JSONText(help_text="A claim version and a subject for each question, as they stood when it was shown.")
    sides_swapped = models.BooleanField(default=False, help_text="For a pair: the rival was shown first.")

    turn = models.PositiveIntegerField()
    labelled_before = models.PositiveIntegerField()
    previous = models.CharField(max_length=24, help_text="The public id of the last one labelled before it.")
    resume_block = models.PositiveBigIntegerField(help_text="Earlier blocks have no free seat for this person.")

    started_at = models.DateTimeField(default=timezone.now)
    seconds = models.FloatField(null=True, help_text="From being shown the item to first submitting it.")
    answers_digest = models.CharField(max_length=64, default="", help_text="Set when submitted, to tell a repeat.")
    skip = models.CharField(max_length=8, choices=Skip, default="")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["queue", "member", "turn"], name="one_lease_per_turn")]

    @property
    def oldest_claim(self) -> int:
        return min((claim for claim, _ in self.asked), default=0)

    @property
    def labelled(self) -> bool:
        return bool(self.answers_digest)

    @property
    def sides_as_shown(self) -> tuple[int, int | None]:
        return (
            (self.rival_id, self.candidate_id)
            if self.rival_id and self.sides_swapped
            else (self.candidate_id, self.rival_id)
        )


class Flag(models.Model):
    """A reviewer's message to the leads about an item."""

    public_id = models.CharField(max_length=24, unique=True, default=opaque_id)
    project = models.ForeignKey(Project, models.PROTECT)
    lease = models.ForeignKey(Lease, models.PROTECT, related_name="flags")
    note = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
    closed_by = models.ForeignKey(Member, models.PROTECT, null=True, db_index=False)
    reply = models.TextField(default="")
