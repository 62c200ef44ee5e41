"""Tables whose rows are never changed: a correction is a new row."""

from typing import Any, NoReturn, Self

from django.db import models
from django.utils import timezone


class AppendOnlyError(RuntimeError):
    pass


class AppendOnlyQuerySet(models.QuerySet):
    def update(self, **changes: Any) -> NoReturn:
        raise AppendOnlyError(f"{self.model.__name__} rows are never changed")

    def delete(self) -> NoReturn:
        raise AppendOnlyError(f"{self.model.__name__} rows are never deleted")


class AppendOnly(models.Model):
    created_at = models.DateTimeField(default=timezone.now)

    objects = AppendOnlyQuerySet.as_manager()

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise AppendOnlyError(f"{type(self).__name__} rows are never changed")
        super().save(*args, **kwargs)

    def delete(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise AppendOnlyError(f"{type(self).__name__} rows are never deleted")


class VerdictQuerySet(AppendOnlyQuerySet):
    def in_force(self, published_batch: int) -> Self:
        """The rows in force: published, and not replaced by a published correction."""
        corrections = self.model._base_manager.filter(replaces__gt=0, batch__lte=published_batch)
        return self.filter(batch__lte=published_batch).exclude(id__in=corrections.values("replaces"))


class Verdict(AppendOnly):
    """A grade, label or ruling.

    Each subclass makes `replaces` unique among one source's rows on one subject. The rows then form a single
    chain, and two writers racing to add the same verdict cannot both succeed.
    """

    replaces = models.BigIntegerField(default=0, help_text="The row that this one corrects, or 0.")
    batch = models.BigIntegerField(default=0, help_text="The import that brought it, or 0 if it was made here.")

    objects = VerdictQuerySet.as_manager()  # type: ignore[misc]

    class Meta:
        abstract = True
        indexes = [
            models.Index(fields=["replaces"], condition=models.Q(replaces__gt=0), name="%(class)s_corrections"),
        ]
