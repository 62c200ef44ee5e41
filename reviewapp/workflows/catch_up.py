"""After an import or a change of rubric: settle each candidate, and queue what lacks a grade.

The work left is always in the database, so whoever comes next finishes what an interrupted caller began.
"""

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from reviewapp.cases.candidates import lock_candidates
from reviewapp.cases.intake import take_touches
from reviewapp.cases.models import Candidate, Touch
from reviewapp.grading import grades, pending
from reviewapp.grading.cascade import lacks_grades
from reviewapp.grading.models import PendingGrading
from reviewapp.projects import marks
from reviewapp.projects.models import Project
from reviewapp.reviews.settling import settle
from reviewapp.storage import bulk


def catch_up(project: Project) -> None:
    while catch_up_chunk(project):
        pass


@transaction.atomic
def catch_up_chunk(project: Project) -> bool:
    """Returns whether there was anything to do."""
    project = marks.lock_project(project)
    candidates = take_touches(project)
    if not candidates:
        unsettled = Candidate.objects.filter(
            project=project, id__gt=project.settled_through, batch__lte=project.published_batch
        )
        candidates = list(unsettled.order_by("id").values_list("id", flat=True)[: bulk.CHUNK_SIZE])
        if not candidates:
            return False
        lock_candidates(candidates)
        marks.mark_settled_through(project, candidates[-1])
    settled = settle(project.id, candidates)
    lacking = [candidate for candidate, held in settled.grades.items() if lacks_grades(settled.claims, held)]
    current = Candidate.objects.current(project).filter(id__in=lacking)
    pending.enqueue(project, list(current.values_list("id", flat=True)))
    return True


def queue_errors_again(project: Project) -> None:
    for chunk in bulk.chunks(sorted(set(grades.errors(project).values_list("subject__candidate", flat=True)))):
        with transaction.atomic():
            lock_candidates(chunk)
            pending.enqueue(project, chunk, retry_errors=True)


def projects_with_work() -> QuerySet[Project]:
    mine = {"project": OuterRef("pk")}
    published = {"batch__lte": OuterRef("published_batch")}
    return Project.objects.filter(
        Exists(Candidate.objects.filter(**mine, **published, id__gt=OuterRef("settled_through")))
        | Exists(Touch.objects.filter(**mine, **published))
        | Exists(PendingGrading.objects.filter(**mine, available_at__lte=timezone.now()))
    )
