"""What judges are sent, and what their replies add up to."""

import itertools
import json
import re

import anthropic
import openai
import pytest

from reviewapp.demo.simulator import Reply, SimulatedJudge, completion, message, sections
from reviewapp.grading.models import Grade, JudgeCall
from tests.checks.tau_counts import expected_counts
from tests.support.commands import records
from tests.support.judging import JUDGED, PASS, grade, judged, outcomes
from tests.support.shared import CHECKOUT, data_file

pytestmark = pytest.mark.any_database

PAIRWISE = {"key": "better", "kind": "pairwise", "question": "Which is better?", "judge": JUDGED["judge"]}


def test_prompt_shown_beforehand_is_the_prompt_sent(app, judge):
    settings = {"reads": ["input"], "fail_if": ["It is about cats."], "meanings": {"unknown": "No question is given."}}
    example = {"input": "Hi", "output": "Meow", "label": "fail", "why": "A cat wrote it.", "boundary": True}
    app.apply([judged(**settings) | {"guidance": "Be fair.", "examples": [example]}])
    app.load(records(2, evidence=["A secret passage."]))
    shown = app.run("prompt", "shop", "--id", "c1").out
    assert not judge.requests
    order = [
        "Is it relevant?",
        "It is about cats.",
        "Be fair.",
        "UNKNOWN: No question",
        "a close call",
        "A cat wrote it.",
    ]
    assert sorted(order, key=shown.index) == order
    assert "secret" not in shown

    grade(app)
    sent = next(request["body"] for request in judge.requests if sections(request["body"])["output"] == "Answer 1.")
    assert all(turn["content"] in shown for turn in sent["messages"])


@pytest.mark.parametrize("api", ["openai", "anthropic"])
def test_requests_match_the_makers_own_client(app, judge, api, monkeypatch):
    """Each SDK refuses a parameter that it does not know, and must be able to read the simulator's reply."""
    monkeypatch.setenv("TEST_JUDGE_KEY", "made-up-key")
    root = judge.url.removesuffix("/v1")
    app.run(
        "endpoint",
        "add",
        "local",
        "--api",
        api,
        "--url",
        judge.url if api == "openai" else root,
        "--key-env",
        "TEST_JUDGE_KEY",
    )
    app.load([{"output": "{}"}])
    grade(app)
    assert outcomes(app) == {"PASS": 1}

    body = dict(judge.requests[0]["body"])
    extra = {"extra_body": {"temperature": body.pop("temperature")}}
    if api == "openai":
        sdk = openai.OpenAI(
            api_key="made-up-key", base_url=judge.url, http_client=openai.DefaultHttpxClient(trust_env=False)
        )
        assert sdk.chat.completions.create(**body, **extra).choices[0].message.content == PASS
    else:
        sdk = anthropic.Anthropic(
            api_key="made-up-key", base_url=root, http_client=anthropic.DefaultHttpxClient(trust_env=False)
        )
        assert sdk.messages.create(**body, **extra).content[0].text == PASS
    ours, theirs = judge.requests
    names = ["authorization"] if api == "openai" else ["authorization", "anthropic-version"]
    assert (ours["path"], ours["body"]) == (theirs["path"], theirs["body"])
    assert [ours["headers"][name] for name in names] == [theirs["headers"][name] for name in names]


@pytest.mark.parametrize(
    ("stop_reason", "outcome"),
    [("end_turn", "PASS"), ("refusal", "ERROR"), ("max_tokens", "ERROR"), ("model_context_window_exceeded", "ERROR")],
)
def test_anthropic_replies(app, judge, stop_reason, outcome):
    body = message(PASS, stop_reason=stop_reason)
    body["content"].insert(0, {"type": "thinking", "thinking": "VERDICT: FAIL", "signature": ""})
    body["usage"] = {
        "input_tokens": 5,
        "cache_read_input_tokens": 20,
        "cache_creation_input_tokens": None,
        "output_tokens": 7,
    }
    judge.script = lambda request: Reply(200, body)
    app.run("endpoint", "add", "local", "--api", "anthropic", "--url", judge.url)
    app.load([{"output": "{}"}])
    assert (grade(app)["tokens"], outcomes(app)) == (32, {outcome: 1})


def test_temperature_is_left_out_for_a_model_that_rejects_it(app, judge):
    refusal = Reply(400, {"error": {"message": "Unsupported value: 'temperature' does not support 0"}})
    judge.script = lambda request: refusal if "temperature" in request else PASS
    app.endpoint(judge, "--concurrency", 1)
    app.load(records(3, output="{}"))
    grade(app)
    assert (outcomes(app), len(judge.requests)) == ({"PASS": 3}, 4)
    assert {call.temperature for call in JudgeCall.objects.all()} == {None}


def test_reference_judge_spends_nothing_on_a_record_without_one(app, judge):
    app.apply([judged(mode="reference")])
    app.load([{"output": "Paris", "reference": "Paris."}, {"output": "Rome"}])
    grade(app)
    assert outcomes(app) == {"PASS": 1, "UNKNOWN": 1}
    assert [sections(request["body"])["reference"] for request in judge.requests] == ["Paris."]


def test_scores_near_the_threshold_go_to_people_and_a_new_threshold_is_free(app, judge):
    judge.script = lambda request: json.dumps({"reason": "Hm.", "score": float(sections(request)["output"])})
    app.apply([judged(score={"threshold": 0.7, "band": 0.1})])
    app.load([{"id": score, "output": str(score)} for score in (0.1, 0.6, 0.7, 0.81)])
    grade(app)
    report = app.report()
    assert (outcomes(app), report["escalations"]["causes"]) == ({"PASS": 2, "FAIL": 2}, {"boundary": 2})
    assert report["decisions"] == {"ACCEPT": 1, "REJECT": 1, "HUMAN_REVIEW": 2}

    app.apply([judged(score={"threshold": 0.2})])
    assert (grade(app)["cache_hits"], len(judge.requests), outcomes(app)) == (4, 4, {"PASS": 3, "FAIL": 1})


@pytest.mark.parametrize(
    ("votes", "outcome", "decision"),
    [
        ("PASS PASS PASS", "PASS", "ACCEPT"),
        ("PASS junk PASS", "PASS", "ACCEPT"),
        ("FAIL PASS FAIL", "FAIL", "HUMAN_REVIEW"),
        ("PASS junk junk", "ABSTAIN", "HUMAN_REVIEW"),
        ("PASS FAIL UNKNOWN", "ABSTAIN", "HUMAN_REVIEW"),
        ("PASS FAIL fault", "ERROR", "HUMAN_REVIEW"),
    ],
)
def test_votes_need_a_majority_of_all_the_runs(app, judge, votes, outcome, decision):
    replies = iter([Reply(400) if vote == "fault" else f"VERDICT: {vote}" for vote in votes.split()])
    judge.script = lambda request: next(replies)
    app.apply([judged(votes=3)])
    app.load(records(1))
    grade(app)
    assert (outcomes(app), app.report()["decisions"][decision], JudgeCall.objects.count()) == ({outcome: 1}, 1, 3)


def test_evenly_split_vote_is_uncertainty_not_a_fault(app, judge):
    replies = iter(["VERDICT: PASS", "VERDICT: FAIL"])
    judge.script = lambda request: next(replies)
    app.apply([judged(votes=2)])
    app.load(records(1))
    grade(app)
    assert app.report()["escalations"]["causes"] == {"split_vote": 1}


def test_alias_that_resolves_to_another_model_is_a_new_version(app, judge):
    def resolving_to(model, verdict):
        judge.script = lambda request: Reply(200, completion(f"VERDICT: {verdict}", model=model))

    resolving_to("small-may", "PASS")
    app.load(records(3, output="{}", final={"relevance": "PASS"}))
    grade(app)
    resolving_to("small-june", "FAIL")
    app.load(records(5, output="{}", final={"relevance": "PASS"}))
    grade(app)
    graders = app.report()["claims"]["relevance"]["graders"]
    assert {name: (g["version"], g["model"], g["outcomes"], g["accuracy"]["n"]) for name, g in graders.items()} == {
        "judge": (2, "small-june", {"FAIL": 2}, 2),
        "judge (version 1)": (1, "small-may", {"PASS": 3}, 3),
    }
    assert (grade(app, "--outdated")["calls"], outcomes(app)) == (3, {"FAIL": 5})

    app.apply([judged(max_tokens=50)])
    assert app.report()["claims"]["relevance"]["graders"]["judge"]["version"] == 3


def test_judge_of_the_same_family_is_warned_of(app, judge):
    app.load(records(1, system="claude-bot") + records(1, system="gpt-4o"))
    assert "same family" not in app.run("grade", "shop", "--estimate").err
    assert "is from the same family as claude-bot, and" in app.apply([judged(model="claude-haiku")]).err


@pytest.mark.parametrize(
    ("first", "swapped", "outcome", "flag"),
    [
        ("A", "B", "A", ""),
        ("B", "A", "B", ""),
        ("TIE", "TIE", "TIE", ""),
        ("A", "A", "TIE", "order_sensitive"),
        ("A", "TIE", "TIE", "order_sensitive"),
        ("A", "both", "ABSTAIN", ""),
        ("UNKNOWN", "A", "UNKNOWN", ""),
    ],
)
def test_pair_is_judged_in_both_orders(app, judge, first, swapped, outcome, flag):
    judge.script = lambda request: f"VERDICT: {first if sections(request)['output A'] == 'Mine' else swapped}"
    app.apply([PAIRWISE])
    pair = {"id": 1, "input": "Hi", "system": "new", "output": "Mine", "rival": {"system": "old", "output": "Theirs"}}
    assert (app.load([pair])["added"], app.load([pair])["unchanged"]) == (2, 2)
    grade(app)
    assert (Grade.objects.get().outcome, Grade.objects.get().flag) == (outcome, flag)
    calls = JudgeCall.objects.order_by("swapped")
    assert [call.raw for call in calls] == [f"VERDICT: {first}", f"VERDICT: {swapped}"]


def test_pair_added_to_known_candidates_is_judged_and_can_be_disputed(shop, judge):
    shop.apply([PAIRWISE])
    judge.script = lambda request: "VERDICT: TIE"
    shop.load(records(1, system="new") + records(1, system="old", output="Theirs"))
    pair = records(1, system="new", rival={"system": "old", "output": "Theirs"}, label={"better": {"a": "A", "b": "B"}})
    assert shop.load(pair) == {"added": 0, "updated": 1, "unchanged": 1, "rejected": 0}
    grade(shop)
    assert outcomes(shop, "better") == {"TIE": 1}
    page = shop.lead.text(f"/p/shop/disputes/{shop.lead.disputes()[0]['id']}/")
    assert [words in page for words in ("Output A", "Output B", "Theirs")] == [True] * 3

    shop.load(records(1, system="old", output="Revised"))
    assert outcomes(shop, "better") == {}


@pytest.mark.parametrize(
    ("run", "pattern", "agreement", "both_right", "abstained"),
    [
        ("GPT-4/Vanilla", r"Output \((a|b)\)", 0.95, 93, 0),
        ("GPT-4/CoT", r"Output \((a|b)\) is better", 0.91, 90, 0),
        ("PaLM2/Vanilla", r"Output \((a|b)\)", 78 / 98, 73, 2),
        ("Falcon/CoT", r"Output \((a|b)\) is better", 14 / 98, 14, 2),
    ],
)
def test_llmbar_replayed_through_the_pairwise_path(app, run, pattern, agreement, both_right, abstained):
    source = data_file(f"llmbar/evaluators/{run}/result.json")
    recorded = {
        (row["input"], row[first]): row["results"][0][order]["completion"][0]
        for row, (first, order) in itertools.product(
            json.loads(source.read_text()), [("output_1", "swap = False"), ("output_2", "swap = True")]
        )
    }
    with SimulatedJudge(
        script=lambda request: recorded[sections(request)["input"], sections(request)["output A"]]
    ) as judge:
        app.endpoint(judge)
        app.apply([PAIRWISE | {"judge": PAIRWISE["judge"] | {"verdict_pattern": pattern}}])
        gold = "final.better=label == `1` && 'A' || 'B'"
        app.load(source, "--map=output=output_1", "--map=rival.output=output_2", "--map", gold)
        assert grade(app)["calls"] == 200
    result = app.report()["claims"]["better"]["graders"]["judge"]
    rows = result["confusion"]["rows"]
    assert (rows[0][0] + rows[1][1], result["outcomes"].get("ABSTAIN", 0)) == (both_right, abstained)
    assert result["order_agreement"]["value"] == pytest.approx(agreement)


def test_tau_airline_traces_by_tool_call_checks(app):
    source = data_file("tau-airline/gpt-4o-airline.json")
    app.run("apply", CHECKOUT / "examples" / "tau-airline.yaml")
    maps = re.findall(r"--map '?([^\s']+)", (CHECKOUT / "examples" / "tau-airline.yaml").read_text())
    assert app.load(source, *(f"--map={mapping}" for mapping in maps), project="tau")["added"] == 200
    app.run("grade", "tau")
    claims = app.report(project="tau")["claims"]
    counted = {key: claim["graders"]["check"]["outcomes"] for key, claim in claims.items()}
    assert counted == expected_counts(json.loads(source.read_text()))
