"""Promise 3: what is acknowledged is never lost or overwritten, and what is not leaves no trace."""

import re
from unittest.mock import patch

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from reviewapp.cases.models import Batch, Candidate
from reviewapp.exchange import importing
from reviewapp.grading.models import Grade
from reviewapp.projects.models import HistoryEntry
from reviewapp.reviews.models import Label, Ruling, Seat
from reviewapp.storage.append_only import AppendOnlyError
from tests.support.commands import FAILING, PASSING, records


def verdicts(value):
    return {"grade": {"calm": {"old": value}}, "label": {"calm": {"a": value}}, "final": {"calm": value}}


def test_submitting_twice_stores_once_and_never_overwrites(shop):
    shop.load(records(1))
    shop.queue()
    seat = shop.r1.next()
    assert [shop.r1.submit(seat, labels).status_code for labels in (PASSING, PASSING, FAILING)] == [201, 200, 409]
    assert [label.value for label in Label.objects.all()] == ["PASS", "PASS"]
    assert HistoryEntry.objects.filter(action="label.added").count() == 1


def test_ruling_twice_stores_once_and_never_overwrites(shop):
    shop.load(records(1, label={"calm": {"a": "PASS", "b": "FAIL"}}))
    [dispute] = shop.lead.disputes()
    assert [shop.lead.rule(dispute, value).status_code for value in ("FAIL", "FAIL", "PASS")] == [201, 200, 409]
    assert Ruling.objects.get().value == "FAIL"


def test_label_seat_and_history_commit_together(shop):
    shop.load(records(1))
    shop.queue()
    seat = shop.r1.next()
    with patch("reviewapp.reviews.decisions.refresh", side_effect=OSError("disk full")), pytest.raises(OSError):
        shop.r1.submit(seat)
    assert not Label.objects.exists()
    assert not Seat.objects.filter(state="done").exists()
    assert not HistoryEntry.objects.filter(action="label.added").exists()
    assert shop.r1.submit(seat).status_code == 201


def test_the_whole_loop_never_updates_or_deletes_a_verdict(shop):
    with CaptureQueriesContext(connection) as captured:
        shop.load(records(2, **verdicts("PASS")))
        shop.load(records(2, **verdicts("FAIL")))
    statements = [query["sql"] for query in captured]
    shop.queue()
    with connection.execute_wrapper(lambda run, sql, *rest: statements.append(sql) or run(sql, *rest)):
        shop.r1.label_all(PASSING)
        shop.r2.label_all(FAILING)
        shop.lead.rule(shop.lead.disputes()[0])
        shop.apply([{"key": "calm", "question": "Reworded?"}])
    changed = {match[1] for sql in statements if (match := re.match(r'(?:UPDATE|DELETE FROM) "(\w+)"', sql))}
    assert "reviews_seat" in changed
    assert not changed & {model._meta.db_table for model in (Grade, Label, Ruling, HistoryEntry)}
    assert (Grade.objects.count(), Label.objects.count(), Ruling.objects.count()) == (4, 12, 5)


@pytest.mark.parametrize("model", [Grade, Label, Ruling, HistoryEntry])
def test_code_cannot_change_a_stored_row_by_mistake(shop, model):
    shop.load(records(1, **verdicts("PASS")))
    row, rows = model.objects.first(), model.objects.all()
    for attempt in (row.save, row.delete, rows.delete, lambda: rows.update(id=0)):
        with pytest.raises(AppendOnlyError):
            attempt()


def test_import_is_invisible_until_published_and_leaves_nothing_if_it_fails(shop):
    shop.load(records(2, **verdicts("PASS")))
    before = shop.report()
    revised = records(1)[0] | {"output": "Revised."}
    incoming = [revised, *records(600, risk="high", **verdicts("FAIL"))[1:]]

    def fail_at_the_last_step(*arguments):
        assert Candidate.objects.count() == 601
        assert shop.report() == before
        raise OSError("disk full")

    with patch.object(importing, "_publish", fail_at_the_last_step), pytest.raises(OSError, match="disk full"):
        shop.load(incoming)
    assert (Candidate.objects.count(), Label.objects.count(), Batch.objects.count()) == (2, 2, 1)
    assert shop.report() == before
    assert shop.load(incoming) == {"added": 598, "updated": 2, "unchanged": 0, "rejected": 0}
