"""Each figure's name, its meaning in one sentence, and which items are behind it."""

from typing import Any, NamedTuple


class Term(NamedTuple):
    """`items` is the query that lists them."""

    key: str
    name: str
    meaning: str
    share: bool = False
    items: str = "among=sample"


def _of_reviewers(key: str, name: str, meaning: str, share: bool = False) -> Term:
    return Term(key, name, meaning, share, "among=overlap")


REVIEWER_TERMS = (
    _of_reviewers("alpha", "Krippendorff's alpha", "Agreement beyond chance: 1 is perfect, 0 is guessing."),
    _of_reviewers("alpha_on_traffic", "Alpha, weighted", "The same, allowing for the sample's extra failures."),
    _of_reviewers("fleiss", "Fleiss' kappa", "Like alpha, but every difference counts the same."),
    _of_reviewers("ac1", "Gwet's AC1", "Stays high when nearly every item gets one label."),
    _of_reviewers("agreement", "Same label", "How often two reviewers matched, chance included.", share=True),
    Term("unknown_rate", "Insufficient evidence", "The share of labels that said so.", True, "label=UNKNOWN"),
)
ERROR_TERMS = (
    Term(
        "false_accept",
        "False accepts",
        "Of what people fail, the share it passes.",
        True,
        "among=sample&error=false_accept",
    ),
    Term(
        "false_reject",
        "False rejects",
        "Of what people pass, the share it fails.",
        True,
        "among=sample&error=false_reject",
    ),
)
KAPPA_TERMS = (
    Term("kappa", "Cohen's kappa", "Agreement with people beyond chance: 1 is perfect, 0 is guessing."),
    Term("kappa_quadratic", "Weighted kappa", "Like kappa, but a near miss counts less than a far one."),
)
BETWEEN_PEOPLE = _of_reviewers(
    "alpha", "People with each other", "Their alpha: about the most to hope for from a grader."
)
FURTHER_TERMS = (
    Term("accuracy", "Accuracy", "How often it matched people. It flatters when failures are rare.", True),
    Term("precision", "Precision", "Of what it passes, the share that people pass.", True),
    Term("recall", "Recall", "Of what people pass, the share it passes.", True),
    Term("f1", "F1", "Precision and recall in one figure.", True),
    Term("coverage", "Gave a verdict", "The rest it abstained on, failed to run on, or called unknown.", True),
    Term(
        "order_agreement",
        "Same in both orders",
        "How often swapping A and B left its verdict alone.",
        True,
        "among=all",
    ),
)
GRADER_TERMS = (*ERROR_TERMS, *KAPPA_TERMS, *FURTHER_TERMS)
PASS_TERMS = (
    Term(
        "grader_pass_rate",
        "Pass rate, by the grader",
        "The share of its verdicts that pass, mistakes included.",
        True,
        "among=all",
    ),
    Term("pass_rate", "Pass rate, by people", "The share of the traffic that people would pass.", True),
    Term(
        "projection",
        "A projection only",
        "The grader's rate, if it errs here as it does on labelled traffic.",
        True,
        "among=all",
    ),
)
BOUND_TERMS = (
    Term(
        "if_all_fail",
        "If the doubtful all fail",
        "Counts open disputes, skips and insufficient evidence as failures.",
        True,
    ),
    Term("if_all_pass", "If they all pass", "Counts them as passes.", True),
)
AUC = Term("auc", "Area under the curve", "How often a passing item outscores a failing one: 0.5 is guessing.")


def figures(block: dict[str, Any], terms: tuple[Term, ...]) -> list[tuple[Term, Any]]:
    return [(term, block[term.key]) for term in terms if term.key in block]


def pass_figures(block: dict[str, Any]) -> list[tuple[Term, Any]]:
    """The bounds appear only where they differ from the estimate."""
    in_doubt = block.get("if_all_fail", {}).get("value") != block.get("if_all_pass", {}).get("value")
    return figures(block, PASS_TERMS + (BOUND_TERMS if in_doubt else ()))
