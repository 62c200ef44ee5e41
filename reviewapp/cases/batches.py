"""The life of an import batch: opened, written in short transactions, then published by one update."""

from collections.abc import Iterable
from datetime import timedelta

from django.db import IntegrityError, transaction
from django.utils import timezone

from reviewapp.cases.models import Batch, Candidate, Case, Content, Subject, Touch
from reviewapp.core.errors import Conflict
from reviewapp.projects.marks import publish_batch
from reviewapp.projects.models import Project
from reviewapp.storage import bulk

# An importer that has been silent for this long is taken to be dead.
SILENCE_LIMIT = timedelta(seconds=15)


def try_open(project: Project, sources: list[str]) -> Batch | None:
    """None while another import into this project is being written."""
    try:
        with transaction.atomic():
            return Batch.objects.create(project=project, sources=sources)
    except IntegrityError:
        return None


def claim_dead_batch(project: Project) -> Batch | None:
    """The batch of an importer that died, now the caller's to clear away."""
    dead = project.batches.filter(writing=True, heartbeat__lt=timezone.now() - SILENCE_LIMIT)
    batch = dead.first()
    return batch if batch and dead.filter(pk=batch.pk).update(abandoned=True, heartbeat=timezone.now()) else None


def keep_alive(batch: Batch) -> None:
    """Call first in each transaction that writes to the batch."""
    if not Batch.objects.filter(pk=batch.pk, abandoned=False).update(heartbeat=timezone.now()):
        raise Conflict("this import stalled and another took over; nothing from it was stored, so run it again")


def publish(batch: Batch, systems: Iterable[str]) -> None:
    keep_alive(batch)
    Batch.objects.filter(pk=batch.pk).update(writing=False)
    publish_batch(batch.project, batch.pk, systems)


def discard(batch: Batch) -> None:
    """Remove an unpublished batch, once its grades, labels and rulings are gone."""
    project = batch.project
    bulk.discard(Touch.objects.filter(project=project, batch=batch.pk))
    bulk.discard(Subject.objects.filter(candidate__project=project, batch=batch.pk))
    bulk.discard(Content.objects.filter(candidate__project=project, candidate__batch=batch.pk))
    Candidate.objects.filter(project=project, replaced_in=batch.pk).update(replaced_in=0)
    bulk.discard(Candidate.objects.filter(project=project, batch=batch.pk))
    bulk.discard(Case.objects.filter(project=project, batch=batch.pk))
    Batch.objects.filter(pk=batch.pk).delete()
