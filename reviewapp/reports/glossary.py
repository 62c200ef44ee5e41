"""Each figure's name and its meaning in one sentence."""

from typing import Any, NamedTuple


class Term(NamedTuple):
    key: str
    name: str
    meaning: str
    share: bool = False


REVIEWER_TERMS = (
    Term("alpha", "Krippendorff's alpha", "Agreement beyond chance: 1 is perfect, 0 is guessing."),
    Term("fleiss", "Fleiss' kappa", "Like alpha, but every difference counts the same."),
    Term("ac1", "Gwet's AC1", "Stays high when nearly every item gets one label."),
    Term("agreement", "Same label", "How often two reviewers matched, chance included.", share=True),
)
GRADER_TERMS = (
    Term("false_accept", "False accepts", "Of the items that people failed, the share it passed.", share=True),
    Term("false_reject", "False rejects", "Of the items that people passed, the share it failed.", share=True),
    Term("kappa", "Cohen's kappa", "Agreement with people beyond chance: 1 is perfect, 0 is guessing."),
    Term("kappa_quadratic", "Weighted kappa", "Like kappa, but a near miss counts less than a far one."),
    Term("accuracy", "Accuracy", "How often it matched people. It flatters when failures are rare.", share=True),
    Term("order_agreement", "Same in both orders", "How often swapping A and B left its verdict alone.", share=True),
)
PASS_RATE = Term("pass_rate", "Pass rate", "The share of candidates that pass, according to people.", share=True)


def figures(block: dict[str, Any], terms: tuple[Term, ...]) -> list[tuple[Term, Any]]:
    return [(term, block[term.key]) for term in terms if term.key in block]
