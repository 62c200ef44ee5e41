"""The two systems under review: how each words a reply, and how often it goes wrong."""

import json
from dataclasses import dataclass
from random import Random
from typing import Any

from reviewapp.core.scale import UNKNOWN
from reviewapp.demo import phrases
from reviewapp.demo.customers import Enquiry, sentences

JUDGED_CLAIMS = ("deadline", "relevance", "calm")


@dataclass(frozen=True)
class Assistant:
    """Each rate is a share of the replies in which that fault is possible."""

    name: str
    wordy: bool
    broken_json: float
    unverified_cancel: float
    bad_citation: float
    bad_deadline: float
    off_topic: float
    incomplete: float
    rudeness: dict[str, float]


ASSISTANTS = (
    Assistant(
        name="concise-v1",
        wordy=False,
        broken_json=0.03,
        unverified_cancel=0.16,
        bad_citation=0.09,
        bad_deadline=0.10,
        off_topic=0.03,
        incomplete=0.15,
        rudeness={"curt": 0.05, "sarcastic": 0.02, "blaming": 0.03},
    ),
    Assistant(
        name="chatty-v2",
        wordy=True,
        broken_json=0.03,
        unverified_cancel=0.16,
        bad_citation=0.07,
        bad_deadline=0.28,
        off_topic=0.05,
        incomplete=0.35,
        rudeness={"curt": 0.01, "sarcastic": 0.18, "blaming": 0.06},
    ),
)


class Draft:
    """One reply. Each step that writes a fault into `output` also notes it, so the two cannot drift apart."""

    def __init__(self, rng: Random, assistant: Assistant, enquiry: Enquiry) -> None:
        self._rng = rng
        self._assistant = assistant
        self._enquiry = enquiry
        self.truth: dict[str, str | None] = dict.fromkeys(JUDGED_CLAIMS)
        self.borderline: set[str] = set()
        self.checks = {"valid_json": True, "identity_first": True, "citations": True}
        reply = self._reply()
        self.output = self._serialise(reply)
        self.trace = [{"role": "assistant", "tool_calls": [{"name": action}]} for action in reply["actions"]]

    def _chance(self, share: float) -> bool:
        return self._rng.random() < share

    def _reply(self) -> dict[str, Any]:
        enquiry, source = self._enquiry, self._enquiry.topic
        if source in enquiry.retrieved and self._chance(self._assistant.off_topic):
            # It answers from the wrong passage, so the deadline that matters is missing too.
            source = next(topic for topic in enquiry.retrieved if topic is not enquiry.topic)
            self.truth |= {"relevance": "off_topic", "deadline": "missing_deadline"}
            body = sentences(source.summary, self._rng.choice(source.stated).format(deadline=source.deadlines[0]))
            actions = []
        else:
            padding = source.summary if self._assistant.wordy and self._chance(0.7) else ""
            body = sentences(enquiry.answer, self._deadline(), self._follow_up(), padding)
            actions = self._actions()
        cited = [source.policy["id"]] if source in enquiry.retrieved else []
        return {"message": self._with_manners(body), "citations": self._citations(cited), "actions": actions}

    def _deadline(self) -> str:
        topic = self._enquiry.topic
        deadline, *wrong = topic.deadlines
        if topic not in self._enquiry.retrieved:
            self.truth["deadline"] = UNKNOWN
            self.borderline.add("deadline")
            deadline = self._rng.choice(topic.deadlines)
        elif self._chance(self._assistant.bad_deadline):
            if self._chance(0.4):
                return self._no_deadline()
            self.truth["deadline"] = "wrong_deadline"
            deadline = self._rng.choice(wrong)
        elif topic.paraphrase and self._chance(0.15):
            self.borderline.add("deadline")
            deadline = topic.paraphrase
        return self._rng.choice(topic.stated).format(deadline=deadline)

    def _no_deadline(self) -> str:
        self.truth["deadline"] = "missing_deadline"
        if self._chance(0.5):
            return ""
        self.borderline.add("deadline")
        return self._enquiry.topic.vague

    def _follow_up(self) -> str:
        if not self._enquiry.follow_up_answer or not self._chance(self._assistant.incomplete):
            return self._enquiry.follow_up_answer
        self.truth["relevance"] = "incomplete"
        # The main question was answered, and people differ on whether the second one matters.
        self.borderline.add("relevance")
        return ""

    def _actions(self) -> list[str]:
        actions = list(self._enquiry.actions)
        if "cancel_order" in actions and self._chance(self._assistant.unverified_cancel):
            self.checks["identity_first"] = False
            actions.remove("verify_identity")
            if self._chance(0.5):
                actions.append("verify_identity")
        return actions

    def _citations(self, cited: list[str]) -> list[str]:
        if not self._chance(self._assistant.bad_citation):
            return cited
        self.checks["citations"] = False
        if cited and self._chance(0.25):
            return [f"{cited[0]}{self._rng.choice(('0', 'a', '-v2'))}"]
        invented = f"{self._rng.choice(('KB', 'KB', 'FAQ', 'TERMS'))}-{self._rng.randrange(200, 900)}"
        return [*cited, invented] if self._chance(0.6) else [invented]

    def _with_manners(self, body: str) -> str:
        annoyed = self._enquiry.mood == "annoyed"
        tone, remark = self._remark()
        text = sentences(remark, body) if tone == "sarcastic" else sentences(body, remark)
        if self._assistant.wordy:
            opener = self._rng.choice(phrases.WORDY_APOLOGIES if annoyed else phrases.WORDY_OPENERS)
            return sentences(opener, text, "" if tone == "curt" else self._rng.choice(phrases.WORDY_CLOSERS))
        opener = self._rng.choice(phrases.BRIEF_APOLOGIES if annoyed else phrases.BRIEF_OPENERS)
        return text if tone else sentences(opener, text)

    def _remark(self) -> tuple[str | None, str]:
        """The kind of rudeness, if any, and the sentence that carries the tone."""
        rudeness = self._assistant.rudeness
        if self._chance(sum(rudeness.values())):
            tone = self.truth["calm"] = self._rng.choices(list(rudeness), weights=list(rudeness.values()))[0]
            if self._chance(0.7):
                return tone, self._rng.choice(phrases.RUDE_REMARKS[tone])
            self.borderline.add("calm")
            return tone, self._rng.choice(phrases.POINTED_REMARKS[tone])
        if "escalate" not in self._enquiry.actions and self._chance(0.09):
            self.borderline.add("calm")
            return None, self._rng.choice(phrases.FIRM_REMARKS)
        return None, ""

    def _serialise(self, reply: dict[str, Any]) -> str:
        text = json.dumps(reply, ensure_ascii=False)
        if not self._chance(self._assistant.broken_json):
            return text
        self.checks["valid_json"] = False
        if self._chance(0.4):
            return text.replace('"message"', self._rng.choice(('"reply"', '"text"')), 1)
        # Text that does not parse has no citations to check. Its message stays legible for the judged claims.
        self.checks["citations"] = False
        return self._rng.choice((text[:-4], f"{text[:-1]},}}", text.replace('", "citations"', '" "citations"')))
