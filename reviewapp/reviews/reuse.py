"""A person labels a subject once, whichever queue asks: their label takes a seat in every queue that wants it."""

from collections import defaultdict

from reviewapp.reviews.models import Seat
from reviewapp.reviews.panels import Panel


def fill_seats(panels: dict[int, Panel], qualified: dict[int, set[str]]) -> None:
    filled = defaultdict(list)
    for panel in panels.values():
        answered = defaultdict(set)
        for key, values in panel.labels.items():
            for member in values:
                answered[member].add(key)
        for queue, questions, seats in panel.items:
            for member, theirs in answered.items():
                admitted = queue.names(member) and qualified.get(member, set()) >= set(queue.qualifications)
                if not (admitted and questions and questions <= theirs):
                    continue
                own = next((seat for seat in seats if seat.member_id == member), None)
                seat = own or next((seat for seat in seats if seat.member_id is None), None)
                if seat and seat.state not in (Seat.State.DONE, Seat.State.RETRACTED, Seat.State.BARRED):
                    seat.member_id, seat.state = member, Seat.State.DONE
                    filled[member].append(seat.id)
    for member, seat_ids in filled.items():
        Seat.objects.filter(id__in=seat_ids).update(member=member, state=Seat.State.DONE, held_until=None)
