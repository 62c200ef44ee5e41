"""After an import or a change of rubric: settle each candidate, and queue what lacks a grade.

The work left is always in the database, so whoever comes next finishes what an interrupted caller began.
"""

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from reviewapp.cases.candidates import lock_candidates
from reviewapp.cases.intake import take_touches
from reviewapp.cases.models import Candidate, Touch
from reviewapp.grading import grades, pending
from reviewapp.grading.cascade import Cascade
from reviewapp.grading.models import PendingGrading, Run
from reviewapp.projects import marks
from reviewapp.projects.models import Project
from reviewapp.reviews import escalation, seats, slices
from reviewapp.reviews.settling import settle
from reviewapp.storage import bulk


def catch_up(project: Project) -> None:
    while catch_up_chunk(project):
        pass


def catch_up_briefly(project: Project) -> None:
    """For a page: enough that a small project is up to date on return. The worker finishes a large one."""
    if catch_up_chunk(project):
        catch_up_chunk(project)


def catch_up_chunk(project: Project) -> bool:
    """Returns whether there was anything to do."""
    if not is_behind(project):
        return False
    with transaction.atomic():
        project = marks.lock_project(project)
        escalation.keep_queues_current(project)
        candidates, with_new_details = take_touches(project)
        if candidates:
            seats.follow_revisions(project, candidates)
        else:
            candidates = _next_unsettled(project)
        slices.note_new_slices(project, candidates)
        settled = settle(project.id, candidates, thorough=True)
        cascade = Cascade(settled.claims)
        lacking = [candidate for candidate, sheet in settled.sheets.items() if cascade.lacks_grades(sheet)]
        for ids, redo in ((lacking, ""), (with_new_details if cascade.checks else [], pending.Redo.CHECKS)):
            current = Candidate.objects.current(project).filter(id__in=ids)
            pending.enqueue(project, list(current.values_list("id", flat=True)), redo)
    return True


def _next_unsettled(project: Project) -> list[int]:
    later = Candidate.objects.filter(
        project=project, id__gt=project.settled_through, batch__lte=project.published_batch
    )
    candidates = list(later.order_by("id").values_list("id", flat=True)[: bulk.CHUNK_SIZE])
    if candidates:
        lock_candidates(candidates)
        marks.mark_settled_through(project, candidates[-1])
    return candidates


def queue_again(project: Project, redo: str) -> None:
    """Errors, or grades from a model that the judge's alias no longer means."""
    which = grades.errors(project) if redo == pending.Redo.ERRORS else grades.outdated(project)
    for chunk in bulk.chunks(sorted(set(which.values_list("subject__candidate", flat=True)))):
        with transaction.atomic():
            lock_candidates(chunk)
            pending.enqueue(project, chunk, redo)


def _behind() -> Q:
    published = {"project": OuterRef("pk"), "batch__lte": OuterRef("published_batch")}
    unsettled = Candidate.objects.filter(**published, id__gt=OuterRef("settled_through"))
    return Q(Exists(unsettled)) | Q(Exists(Touch.objects.filter(**published)))


def is_behind(project: Project) -> bool:
    return Project.objects.filter(_behind(), pk=project.pk).exists()


def projects_with_work() -> QuerySet[Project]:
    now = timezone.now()
    rows = PendingGrading.objects.filter(project=OuterRef("pk"), available_at__lte=now)
    open_run = Run.objects.filter(project=OuterRef("pk"), ended_at=None)
    return Project.objects.filter(
        _behind()
        | Exists(rows.filter(stage=pending.Stage.CHECKS))
        | Exists(open_run.filter(retry_at__lte=now))
        | (~Exists(open_run) & Exists(rows.filter(pending.released(OuterRef("held_through")))))
    )
