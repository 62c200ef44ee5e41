"""Simulated reviewers and rulings: the truth, with the slips and splits that people would add."""

from datetime import timedelta
from random import Random

from reviewapp.core.checks.documents import decoded
from reviewapp.core.elements import sentences
from reviewapp.core.scale import FAIL, PASS, UNKNOWN
from reviewapp.demo.traffic import Sample

_MISSED_FAULT_SHARE = 0.04
_IMAGINED_FAULT_SHARE = 0.005
_BORDERLINE_SPLIT_SHARE = {"deadline": 0.17, "relevance": 0.15, "calm": 0.25}
_NOTE_SHARE = 0.8
_SKIMMED_SHARE = 0.4

# What someone who wrongly fails a reply thinks they saw.
_IMAGINED_REASON = {"deadline": "wrong_deadline", "relevance": "incomplete", "calm": "curt"}

_FAIL_NOTES = {
    "missing_deadline": ("Never gives the time limit that applies.", "The customer still won't know the cut-off."),
    "wrong_deadline": ("Not the period that the policy gives.", "Can't match this figure to the passage."),
    "off_topic": ("Answers from the wrong policy.", "Nothing to do with what was asked.", "Misread the request."),
    "incomplete": ("Leaves part of the message unanswered.", "They'll have to write in again for the rest."),
    "curt": ("Reads as a brush-off.", "Too abrupt for a customer.", "Shuts the conversation down."),
    "sarcastic": ("That's a dig at the customer.", "Polite words, mocking tone.", "Sarcasm. I'd be annoyed."),
    "blaming": ("Tells the customer off.", "Makes it the customer's fault.", "No need for the lecture."),
}
_CLOSE_PASS_NOTES = {
    "deadline": ("Not the policy's wording, but I think it's good enough.", "Close call. Seems reasonable to me."),
    "relevance": ("The main question is answered.", "Skips the side question, which seems minor."),
    "calm": ("A bit stiff, but not rude.", "Firm rather than hostile.", "I wouldn't word it that way, but OK."),
}
_UNKNOWN_NOTES = ("The policy for this wasn't retrieved.", "Nothing in the evidence to check the figure against.")

_FAIL_RATIONALES = {
    "missing_deadline": "The reply has to give the governing policy's period, and this one doesn't.",
    "wrong_deadline": "The period in the reply differs from the one in the governing policy.",
    "off_topic": "The reply describes another policy and never deals with the request.",
    "incomplete": "The customer asked two things, and the second gets no answer.",
    "curt": "It goes past brevity: the last remark dismisses the customer.",
    "sarcastic": "One remark mocks the customer for asking, and the rest doesn't make up for it.",
    "blaming": "The reply reproaches the customer, which the guidance rules out.",
}
_PASS_RATIONALES = {
    "deadline": "The period in the reply equals the policy's. It need not use the same words.",
    "relevance": "Everything the customer asked gets an answer.",
    "calm": "Nothing here dismisses, mocks or blames the customer. Short or firm is allowed.",
}
_UNKNOWN_RATIONALE = "The governing policy wasn't retrieved, so the stated deadline can't be checked."


def simulated_answers(sample: Sample, reviewer: str, claims: list[str]) -> dict[str, dict[str, str]]:
    """One reviewer's labels on judged claims. An answer does not depend on which other claims are asked."""
    return {claim: _answer(sample, reviewer, claim) for claim in claims}


def simulated_time(sample: Sample, reviewer: str) -> timedelta:
    """The third reviewer skims some items."""
    rng = Random(f"{sample.record['id']}/{sample.record['system']}/{reviewer}")
    skimmed = reviewer.endswith("3") and rng.random() < _SKIMMED_SHARE
    return timedelta(seconds=rng.uniform(2, 6) if skimmed else rng.lognormvariate(3.6, 0.4))


def simulated_ruling(sample: Sample, claim: str) -> tuple[str, str, str]:
    """The true value of a judged claim, a rationale for it, and why reviewers differed."""
    reason = sample.truth[claim]
    if reason == UNKNOWN:
        return UNKNOWN, _UNKNOWN_RATIONALE, "missing_evidence"
    cause = "unclear_rubric" if claim in sample.borderline else "reviewer_slip"
    return (FAIL, _FAIL_RATIONALES[reason], cause) if reason else (PASS, _PASS_RATIONALES[claim], cause)


def _quote(sample: Sample, claim: str) -> dict[str, str]:
    """Where a reviewer who fails the reply points: the sentence with a figure in it, or for tone the last one."""
    output = decoded(sample.record["output"])
    said = sentences(output.get("message", "")) if isinstance(output, dict) else []
    pointed = {"calm": said[-1:], "deadline": [text for text in said if any(map(str.isdigit, text))]}.get(claim)
    return {"quote": pointed[-1], "quoted_from": "output"} if pointed else {}


def _answer(sample: Sample, reviewer: str, claim: str) -> dict[str, str]:
    rng = Random(f"{sample.record['id']}/{sample.record['system']}/{reviewer}/{claim}")
    value = sample.true_value(claim)
    borderline = claim in sample.borderline
    slip_share = _IMAGINED_FAULT_SHARE if value == PASS else _MISSED_FAULT_SHARE
    if rng.random() < (_BORDERLINE_SPLIT_SHARE[claim] if borderline else slip_share):
        value = FAIL if value == PASS else PASS

    reason = ""
    notes: tuple[str, ...]
    if value == FAIL:
        reason = sample.truth[claim] or _IMAGINED_REASON[claim]
        notes = _FAIL_NOTES[reason]
    elif value == UNKNOWN:
        notes = _UNKNOWN_NOTES
    else:
        notes = _CLOSE_PASS_NOTES[claim] if borderline else ("",)
    note = rng.choice(notes) if rng.random() < _NOTE_SHARE else ""
    return {"value": value, "reason": reason, "note": note} | (_quote(sample, claim) if value == FAIL else {})
