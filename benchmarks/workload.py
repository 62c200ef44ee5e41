"""Generated records: a 90 B question, 1,500 B of evidence, a 600 B answer, and a verdict on each of three claims."""

import json
import random
import string

CLAIMS = [{"key": key, "question": f"Is the answer {key}?"} for key in ("relevant", "faithful", "calm")]
ANSWERS = {claim["key"]: {"value": "PASS"} for claim in CLAIMS}


def records(count, first=0, labelled=0):
    """The first `labelled` of them bring two labels on each claim."""
    rng = random.Random(first)
    words = ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(2, 9))) for _ in range(5000)]
    prose = " ".join(rng.choices(words, k=200_000))

    def text(length):
        start = rng.randrange(len(prose) - length)
        return prose[start : start + length]

    def verdicts(*sources):
        return {c["key"]: {name: "PASS" if rng.random() < 0.9 else "FAIL" for name in sources} for c in CLAIMS}

    for number in range(count):
        yield {
            "id": first + number,
            "system": f"bot-{number % 2}",
            "input": text(90),
            "evidence": [{"id": "d1", "text": text(1500)}],
            "output": text(600),
            "grade": verdicts("judge-a"),
        } | ({"label": verdicts("a", "b")} if number < labelled else {})


def write(path, rows):
    with path.open("w") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    return path
