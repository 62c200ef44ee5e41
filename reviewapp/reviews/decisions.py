"""Each candidate's automatic and final decision."""

from collections.abc import Mapping

from reviewapp.core.decision import Standing, automatic_decision, final_decision
from reviewapp.grading.graders import GradedClaim
from reviewapp.grading.grades import Held
from reviewapp.grading.models import Grader
from reviewapp.reviews.models import Decision
from reviewapp.storage import bulk

_COLUMNS = "automatic automatic_causes final final_causes"


def refresh(
    claims: list[GradedClaim],
    subjects: dict[int, int],
    grades: Mapping[int, dict[int, Held]],
    references: dict[tuple[int, int], str | None],
) -> None:
    """`subjects` maps candidates to their subjects, by which `grades` and `references` are keyed."""
    deciding = [(graded.claim, graded.decider) for graded in claims if graded.claim.passing]
    required = {grader.id for _, grader in deciding if grader and grader.kind != Grader.Kind.IMPORTED}
    wanted = {}
    for candidate, subject in subjects.items():
        held = grades[subject]
        # With no claim that decides anything, accepting would be an empty promise.
        if not deciding or not required <= held.keys():
            continue
        standings = [
            Standing(
                claim.key,
                grader_passes=claim.scale.passes(held[grader.id].outcome) if grader and grader.id in held else None,
                hard_check=claim.hard and grader is not None and grader.kind == Grader.Kind.CHECK,
                people_answered=(subject, claim.id) in references,
                people_pass=claim.scale.passes(references.get((subject, claim.id))),
            )
            for claim, grader in deciding
        ]
        wanted[candidate] = (*automatic_decision(standings), *final_decision(standings))

    outdated = []
    for candidate, *stored in Decision.objects.filter(candidate__in=list(subjects)).values_list(
        "candidate", *_COLUMNS.split()
    ):
        if wanted.get(candidate) == tuple(stored):
            del wanted[candidate]
        else:
            outdated.append(candidate)
    Decision.objects.filter(candidate__in=outdated).delete()
    bulk.insert(Decision, f"candidate {_COLUMNS}", [(candidate, *row) for candidate, row in wanted.items()])
