"""A person labels a subject once, whichever queue asks: their label takes a seat in every queue that wants it."""

from collections import defaultdict

from reviewapp.reviews.models import Seat
from reviewapp.reviews.panels import Panel


def fill_seats(panels: dict[int, Panel], qualified: dict[int, list[str]]) -> None:
    filled = defaultdict(list)
    for panel in panels.values():
        answered = defaultdict(set)
        for (_, claim), values in panel.labels.items():
            for member in values:
                answered[member].add(claim)
        for claims, requires, seats in panel.items:
            for member, theirs in answered.items():
                if not (claims <= theirs and requires <= set(qualified.get(member, []))):
                    continue
                own = next((seat for seat in seats if seat.member_id == member), None)
                seat = own or next((seat for seat in seats if seat.member_id is None), None)
                if seat and seat.state != Seat.State.DONE:
                    seat.member_id = member
                    filled[member].append(seat.id)
    for member, seat_ids in filled.items():
        Seat.objects.filter(id__in=seat_ids).update(member=member, state=Seat.State.DONE, held_until=None)
