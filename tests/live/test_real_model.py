"""TEST_MODEL_URL=http://127.0.0.1:8089/v1 make test ARGS="-m real_model", with a model server of your own."""

import os

import pytest

from reviewapp.grading.models import JudgeCall
from tests.support.judging import grade, judged
from tests.support.shared import CHECKOUT

pytestmark = pytest.mark.real_model


@pytest.mark.parametrize("settings", [{}, {"score": {"threshold": 0.5}}], ids=["verdict", "score"])
def test_real_server_gives_readable_answers(app, settings):
    """Whether the answers are right is for calibration to say."""
    app.run("endpoint", "add", "local", "--api", "openai", "--url", os.environ["TEST_MODEL_URL"], "--concurrency", 1)
    app.apply([judged(model=os.environ.get("TEST_MODEL", "local"), max_tokens=300, **settings)])
    app.load(CHECKOUT / "examples" / "replies.csv", "--map=input=question", "--map=output=answer")
    result = grade(app)
    assert (result["calls"], result["errors"]) == (6, 0)
    assert all(call.outcome != "ABSTAIN" and call.input_tokens > 100 for call in JudgeCall.objects.all())
