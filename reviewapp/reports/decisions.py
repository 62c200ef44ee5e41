"""How many candidates got each decision, and why graders left some to people."""

from collections import Counter
from typing import Any

from django.db.models import Count

from reviewapp.cases.scope import Scope
from reviewapp.core.decision import CAUSES, DECISIONS, FAULTS, HUMAN_REVIEW, POLICY, UNCERTAINTY, review_kind
from reviewapp.reviews.models import Decision


def decision_counts(scope: Scope) -> dict[str, Any]:
    automatic, final = dict.fromkeys(DECISIONS, 0), dict.fromkeys(DECISIONS, 0)
    kinds, whys = dict.fromkeys((UNCERTAINTY, FAULTS, POLICY), 0), Counter[str]()
    decisions = Decision.objects.filter(scope.matches("candidate__"))
    for by_graders, causes, with_people, count in decisions.values_list(
        "automatic", "automatic_causes", "final"
    ).annotate(Count("id")):
        automatic[by_graders] += count
        final[with_people] += count
        if by_graders == HUMAN_REVIEW:
            kinds[review_kind(causes)] += count
            whys.update(dict.fromkeys((why for _, why in causes), count))
    return {
        "decisions": final,
        "automatic_decisions": automatic,
        "escalations": kinds | {"causes": {why: whys[why] for why in CAUSES if whys[why]}},
    }
