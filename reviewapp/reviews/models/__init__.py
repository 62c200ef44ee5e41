from reviewapp.reviews.models.derived import Decision, Dispute, NewSlice, Reference
from reviewapp.reviews.models.queues import Flag, Item, Lease, Queue, Schedule, Seat, Stratum
from reviewapp.reviews.models.verdicts import Label, Lesson, Reveal, Ruling

__all__ = [
    "Decision",
    "Dispute",
    "Flag",
    "Item",
    "Label",
    "Lease",
    "Lesson",
    "NewSlice",
    "Queue",
    "Reference",
    "Reveal",
    "Ruling",
    "Schedule",
    "Seat",
    "Stratum",
]
