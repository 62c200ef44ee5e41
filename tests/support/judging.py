"""A small judged rubric, and helpers for scripting its judge."""

import json

CHECK = {"key": "valid_json", "hard": True, "check": {"type": "json"}}
JUDGED = {"key": "relevance", "question": "Is it relevant?", "judge": {"endpoint": "local", "model": "small"}}
PASS = json.dumps({"reason": "It answers.", "verdict": "PASS"})
AT_ONCE = {"Retry-After": "0"}


def outcomes(app, claim="relevance", grader="judge"):
    return app.report()["claims"][claim]["graders"][grader]["outcomes"]


def judged(**settings):
    return JUDGED | {"judge": JUDGED["judge"] | settings}


def grade(app, *options):
    return json.loads(app.run("grade", "shop", "--json", *options).out)
