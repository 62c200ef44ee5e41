"""Generated cases: what a customer writes, and what retrieval finds for it."""

from dataclasses import dataclass
from random import Random

from reviewapp.demo import phrases
from reviewapp.demo.corpus import Situation, Topic, topics

_FOLLOW_UP_SHARE = 0.45
_CONVERSATION_SHARE = 0.55  # Of the chats that need an order number.
_HASTY_SHARE = 0.25
_RETRIEVAL_MISS_SHARE = 0.035


@dataclass(frozen=True)
class Enquiry:
    topic: Topic
    input: str | list[dict[str, str]]
    channel: str
    mood: str
    retrieved: tuple[Topic, ...]
    answer: str
    follow_up_answer: str  # Empty where the customer asked one thing.
    actions: tuple[str, ...]


def sentences(*parts: str) -> str:
    return " ".join(part for part in parts if part)


def draw_enquiry(rng: Random, topic: Topic, situation: Situation, *, ask: str, item: str) -> Enquiry:
    order = str(rng.randrange(410_000, 790_000))
    channel = rng.choice(("chat", "chat", "email", "web form"))
    # Nobody writes "No rush" about an injury or a stolen account.
    friendly = 0 if "escalate" in situation.actions else 2
    mood = rng.choices(("plain", "friendly", "anxious", "annoyed"), weights=(5, friendly, 2, 2))[0]
    opener, closer = (rng.choice(options) for options in phrases.MOODS[mood])
    follow_up, follow_up_answer = rng.choice(topic.follow_ups) if rng.random() < _FOLLOW_UP_SHARE else ("", "")
    question = ask.format(item=item)
    hasty = channel != "email" and rng.random() < _HASTY_SHARE

    def typed(*parts: str) -> str:
        return _mistype(rng, sentences(*parts)) if hasty else sentences(*parts)

    message: str | list[dict[str, str]]
    if situation.actions and channel == "chat" and rng.random() < _CONVERSATION_SHARE:
        message = [
            {"role": "user", "content": typed(opener, question)},
            {"role": "assistant", "content": rng.choice(phrases.ORDER_REQUESTS)},
            {"role": "user", "content": typed(rng.choice(phrases.ORDER_REPLIES).format(order=order), follow_up)},
        ]
    else:
        mention = rng.choice(phrases.ORDER_MENTIONS).format(order=order) if situation.actions else ""
        paragraphs = (opener, sentences(question, follow_up, mention), closer)
        message = "\n\n".join(filter(None, paragraphs)) if channel == "email" else typed(*paragraphs)

    return Enquiry(
        topic=topic,
        input=message,
        channel=channel,
        mood=mood,
        retrieved=_retrieve(rng, topic),
        answer=situation.answer.format(item=item, order=order),
        follow_up_answer=follow_up_answer,
        actions=situation.actions,
    )


def _mistype(rng: Random, text: str) -> str:
    words = text.lower().replace("'", "").split()
    return " ".join(phrases.MISSPELLINGS.get(word, word) if rng.random() < 0.3 else word for word in words)


def _retrieve(rng: Random, topic: Topic) -> tuple[Topic, ...]:
    others = [topics()[name] for name in rng.sample(topic.related, 2)]
    if rng.random() < _RETRIEVAL_MISS_SHARE:
        return tuple(others)
    found = others[: rng.randint(1, 2)]
    found.insert(rng.choice((0, 0, 1)), topic)
    return tuple(found)
