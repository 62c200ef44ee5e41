"""Choosing the labelled items that a claim's figures rest on, and the traffic that they stand for."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import pandas as pd
from django.db.models import Exists, OuterRef, Q, QuerySet

from reviewapp.cases.models import Subject
from reviewapp.core.sampling import BLOCK_SIZE
from reviewapp.core.stats.strata import Sizes, Traffic
from reviewapp.core.text import counted, listed
from reviewapp.projects.models import ClaimVersion, Project
from reviewapp.reports.population import current
from reviewapp.reviews import strata
from reviewapp.reviews.models import Item, Label, Queue, Reference, Seat
from reviewapp.reviews.queues import drawn_queues
from reviewapp.storage.frames import read_frame

# With fewer labels than this, a draw does not displace an older one by covering more traffic, nor join one early.
ENOUGH_TO_PREFER = 30


@dataclass(frozen=True)
class Sample:
    """`rows` are the subjects that reviewers have reached, with the columns source, reference and stratum added.

    `frame` gives the stratum of every subject that a random sample stands for.
    """

    kind: Literal["all", "random", "labelled"]
    rows: pd.DataFrame
    description: str = ""
    frame: pd.Series | None = None
    queues: list[Queue] = field(default_factory=list)
    unfinished: bool = False
    not_covered: int = 0

    @property
    def describes_traffic(self) -> bool:
        return self.kind != "labelled"

    @property
    def labelled(self) -> int:
        return int(self.rows["source"].notna().sum())

    @property
    def coverage(self) -> float | None:
        """The share of the traffic in scope that it stands for."""
        if self.frame is None:
            return 1.0 if self.describes_traffic else None
        return len(self.frame) / (len(self.frame) + self.not_covered)

    def covered(self, subjects: pd.DataFrame) -> pd.DataFrame:
        return current(subjects) if self.frame is None else subjects[subjects.index.isin(self.frame.index)]

    def within(self, subjects: pd.Index) -> "Sample":
        frame = None if self.frame is None else self.frame[self.frame.index.isin(subjects)]
        return replace(self, rows=self.rows[self.rows.index.isin(subjects)], frame=frame)

    def graded(self, outcomes: pd.Series) -> pd.DataFrame:
        return self.rows.assign(outcome=outcomes.reindex(self.rows.index).astype("str"))

    @cached_property
    def sizes(self) -> Sizes | None:
        return None if self.frame is None else {str(name): int(n) for name, n in self.frame.value_counts().items() if n}

    def traffic(self, outcomes: pd.Series) -> Traffic | None:
        if self.frame is None:
            return None
        both = pd.DataFrame({"stratum": self.frame, "outcome": outcomes.reindex(self.frame.index)})
        counts = both.groupby(["stratum", "outcome"], observed=True).size()
        traffic: dict[str, dict[str, int]] = {}
        for (stratum, outcome), count in counts.to_dict().items():
            traffic.setdefault(stratum, {})[outcome] = count
        return traffic

    def summary(self) -> dict[str, Any]:
        sources, labelled = self.rows["source"].value_counts(), self.rows["stratum"][self.rows["reference"].notna()]
        sizes = sorted((self.sizes or {}).items())
        return {
            "kind": self.kind,
            "description": self.description,
            "provisional": self.unfinished or bool(self.rows["reference"].isna().any()),
            "references": {source: int(sources.get(source, 0)) for source in Reference.Source.values},
            "unlabelled": len(self.rows) - self.labelled,
            "not_covered": self.not_covered,
            "coverage": self.coverage,
            "draws": [queue.name for queue in self.queues],
            "strata": [{"name": name, "size": size, "labelled": int((labelled == name).sum())} for name, size in sizes],
        }


def read_references(claim: ClaimVersion, subjects: QuerySet[Subject] | None = None) -> pd.DataFrame:
    columns = {"subject": ("subject", "int64"), "source": ("source", "str"), "reference": ("value", "str")}
    rows = Reference.objects.filter(claim=claim)
    return read_frame(rows if subjects is None else rows.filter(subject__in=subjects), **columns).set_index("subject")


def choose_sample(claim: ClaimVersion, subjects: pd.DataFrame, also_asking: Collection[ClaimVersion] = ()) -> Sample:
    """Every subject if all are labelled, else random draws, else whatever is labelled, marked as such.

    Other queues choose their items by verdict or by slice, so their labels count only where a draw has the item too.
    """
    references, today = read_references(claim), current(subjects)
    labelled = today.join(references, how="inner").assign(stratum="")
    noun = "pair" if claim.pairwise else "element" if claim.each else "candidate"
    if len(today) and len(labelled) == len(today):
        return Sample("all", labelled, f"all {counted(len(today), noun)}")
    queues = _calibrations(claim.project, [claim, *also_asking]) if len(references) else []
    draws = [_drawn(queue, claim, subjects, references) for queue in queues]
    if chosen := _disjoint([draw for draw in draws if draw.labelled]):
        return _added_up(chosen, labelled.index, today.index, noun)
    # An audit tells nothing until it is over.
    running = claim.queues.filter(Exists(Seat.objects.filter(queue=OuterRef("pk"), state__in=Seat.UNFILLED)))
    audited = Item.objects.filter(queue__in=running.filter(purpose=Queue.Purpose.AUDIT, state__in=Queue.LIVE))
    labelled = labelled[~labelled["candidate"].isin(list(audited.values_list("candidate", flat=True)))]
    hand_picked = Reference.objects.filter(only_hand_picked(claim), claim=claim).values_list("subject", flat=True)
    picked = labelled.index.isin(list(hand_picked))
    description = f"these {counted(int((~picked).sum()), 'labelled item')}, which are not known to be a random sample"
    if picked.any():
        description += f" (leaving out {counted(int(picked.sum()), 'hand-picked item')})"
    return Sample("labelled", labelled[~picked], description)


def only_hand_picked(claim: ClaimVersion) -> Q:
    """Matches the labels and references that exist only because a lead chose their candidate."""
    if not claim.queues.filter(purpose=Queue.Purpose.PICKED).exists():
        return Q(pk__in=[])
    items = Item.objects.filter(candidate=OuterRef("subject__candidate"), queue__claims=claim)
    drawn = items.exclude(queue__purpose__in=[Queue.Purpose.PICKED, Queue.Purpose.FOLLOW_UP, *Queue.PRACTICE])
    imported = Label.objects.filter(subject=OuterRef("subject"), claim=claim, batch__gt=0)
    return Q(Exists(items.filter(queue__purpose=Queue.Purpose.PICKED)), ~Exists(drawn), ~Exists(imported))


def _calibrations(project: Project, claims: list[ClaimVersion]) -> list[Queue]:
    queues = drawn_queues(project).filter(purpose=Queue.Purpose.CALIBRATION).prefetch_related("claims")
    return [queue for queue in queues if all(c in queue.asked or c.id in queue.earlier_claims for c in claims)]


def _drawn(queue: Queue, claim: ClaimVersion, subjects: pd.DataFrame, references: pd.DataFrame) -> Sample:
    frame = strata.as_drawn(queue, subjects["item"])
    served = dict(queue.leases.exclude(answers_digest="", skip="").exclude(item=None).values_list("item", "item__rank"))
    unaskable = set(queue.seats.filter(state__in=[Seat.State.DROPPED, Seat.State.VOID]).values_list("item", flat=True))
    answered = Reference.objects.filter(claim=claim).values_list("subject__candidate", "subject__rival")
    answered_sides = {(candidate, rival or 0) for candidate, rival in answered}
    # Nothing further on can have been reached, and most of a long queue is further on.
    furthest = max(served.values(), default=0) + BLOCK_SIZE + len(answered_sides) + len(unaskable)
    columns = {name: (name, "int64") for name in ("id", "rank", "candidate")}
    items = read_frame(queue.items.filter(rank__lte=furthest), **columns, rival=("rival", "float64"))
    items["rival"] = items["rival"].fillna(0).astype("int64")
    items["labelled"] = pd.MultiIndex.from_frame(items[["candidate", "rival"]]).isin(answered_sides)
    items["served"], items["unaskable"] = items["id"].isin(list(served)), items["id"].isin(unaskable)
    # Once a queue has moved on to a new version, its later items say nothing of the old one.
    reached = _reached(items.sort_values("rank")) if claim in queue.asked else items[items["labelled"]]
    near = subjects[subjects["candidate"].isin(reached["candidate"])]
    inside = near.assign(stratum=frame.reindex(near.index).astype("str")).dropna(subset="stratum").reset_index()
    rows = inside.merge(reached[["candidate", "rival"]]).set_index("subject").join(references)
    asking = claim.queues.filter(Q(pk=queue.pk) | Q(purpose=Queue.Purpose.FOLLOW_UP), state__in=Queue.LIVE)
    unfinished = Seat.objects.filter(queue__in=asking, state__in=Seat.UNFILLED).exists()
    return Sample("random", rows, frame=frame, queues=[queue], unfinished=unfinished)


def _reached(items: pd.DataFrame) -> pd.DataFrame:
    """The items, in rank order, that reviewers have got to. Reused labels came for other reasons, so count only there.

    The block in hand is served in shuffled order. Its served items are a random part of it, unless some were reused.
    """
    blocks = items["rank"] // BLOCK_SIZE
    in_hand = blocks[items["served"]].max() if items["served"].any() else 0
    unbroken = (items["labelled"] | items["served"] | items["unaskable"] | (blocks < in_hand)).cummin()
    reused = (items["labelled"] & ~items["served"] & (blocks == in_hand)).any()
    return items[unbroken | (items["served"] & (not reused))]


def _is_complete(draw: Sample) -> bool:
    return set(draw.rows["stratum"][draw.rows["reference"].notna()]) == set(draw.sizes or ())


def _disjoint(draws: list[Sample]) -> list[Sample]:
    """The best draw, and any others that are about other traffic. Draws that overlap are never pooled."""

    def merit(draw: Sample) -> tuple[Any, ...]:
        covered = 0 if draw.frame is None else len(draw.frame)
        return _is_complete(draw), covered * (draw.labelled >= ENOUGH_TO_PREFER), draw.labelled, draw.queues[0].id

    chosen: list[Sample] = []
    for draw in sorted(draws, key=merit, reverse=True):
        apart = all(draw.frame is not None and not other.within(draw.frame.index).sizes for other in chosen)
        ready = _is_complete(draw) and (draw.labelled >= ENOUGH_TO_PREFER or not draw.unfinished)
        if not chosen or (apart and ready):
            chosen.append(draw)
    return sorted(chosen, key=lambda draw: draw.queues[0].id)


def _added_up(draws: list[Sample], labelled: pd.Index, today: pd.Index, noun: str) -> Sample:
    queues = [draw.queues[0] for draw in draws]
    prefixes = [f"{queue.name}: " if len(draws) > 1 else "" for queue in queues]
    named = list(zip(prefixes, draws, strict=True))
    rows = pd.concat(draw.rows.assign(stratum=prefix + draw.rows["stratum"]) for prefix, draw in named)
    frames = [draw.frame.cat.rename_categories(prefix.__add__) for prefix, draw in named if draw.frame is not None]
    frame = pd.concat(frames).astype("category")
    covered = int(today.isin(frame.index).sum())
    sample = Sample("random", rows, "", frame, queues, any(draw.unfinished for draw in draws), len(today) - covered)
    names = listed(f"“{queue.name}”" for queue in queues)
    how = "declared random" if all(queue.declared for queue in queues) else "random"
    description = f"{counted(sample.labelled, 'item')} from the {how} sample{'s' * (len(queues) > 1)} {names}"
    if others := len(labelled.difference(rows.index)):
        description += f" (leaving out {counted(others, 'other labelled item')})"
    if replaced := len(frame) - covered:
        description += f", as drawn, before {counted(replaced, noun)} in it changed"
    if sample.not_covered:
        description += f", which does not cover {sample.not_covered:,} of the {counted(len(today), noun)}"
    return replace(sample, description=description)
