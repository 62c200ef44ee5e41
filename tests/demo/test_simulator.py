import json
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields, replace
from functools import cache
from pathlib import Path

import httpx
import pytest
from sklearn.metrics import cohen_kappa_score

from reviewapp import demo
from reviewapp.core.judge import Judge, pinned
from reviewapp.core.judge_prompt import fenced
from reviewapp.core.project_file import parse_project_file
from reviewapp.demo.judging import simulated_content
from reviewapp.demo.simulator import Biases, Reply, SimulatedJudge, completion, sections
from reviewapp.demo.traffic import generate

PROJECT = parse_project_file(Path(demo.__file__).with_name("project.yaml").read_bytes(), "project.yaml")
JUDGED = {claim.key: Judge(pinned(claim, claim.judge), claim.scale) for claim in PROJECT.claims if claim.judge}
SAMPLES = generate()


def request_body(instructions, text):
    turns = [{"role": "system", "content": instructions}, {"role": "user", "content": text}]
    return {"model": "my-model", "messages": turns}


def request_for(sample, claim):
    return request_body(JUDGED[claim].instructions, JUDGED[claim].asks(sample.record)[0].text)


@cache
def verdicts(claim, biases):
    judge = JUDGED[claim]
    return [
        judge.read(judge.asks(s.record)[0], simulated_content(request_for(s, claim), biases)).outcome for s in SAMPLES
    ]


def changed_by(claim, **bias):
    honest, biased = verdicts(claim, Biases.none()), verdicts(claim, replace(Biases.none(), **bias))
    return [sample for sample, before, after in zip(SAMPLES, honest, biased, strict=True) if before != after]


@pytest.fixture
def client():
    with httpx.Client(trust_env=False) as client:
        yield client


def post(client, judge, **options):
    options = {"json": request_for(SAMPLES[0], "calm")} | options
    return client.post(f"{judge.url}/chat/completions", **options)


@pytest.mark.parametrize("claim", JUDGED)
def test_without_biases_it_reads_the_truth(claim):
    found = verdicts(claim, Biases.none())
    assert sum(verdict != sample.true_value(claim) for sample, verdict in zip(SAMPLES, found, strict=True)) <= 4


def test_length_bias_forgives_the_wordy_system():
    forgiven = changed_by("relevance", forgives_long_replies=1)
    assert {(s.record["system"], s.true_value("relevance")) for s in forgiven} == {("chatty-v2", "FAIL")}


def test_deadline_bias_accepts_any_stated_period():
    expected = [s for s in SAMPLES if s.truth["deadline"] == "wrong_deadline" or s.truth["relevance"] == "off_topic"]
    assert changed_by("deadline", accepts_any_deadline=1) == expected


def test_sarcasm_bias_misses_only_sarcasm():
    assert changed_by("calm", misses_sarcasm=1) == [s for s in SAMPLES if s.truth["calm"] == "sarcastic"]


def test_plainness_bias_fails_calm_replies_of_the_concise_system():
    failed = changed_by("calm", dislikes_plain_replies=1)
    assert {(s.record["system"], s.true_value("calm")) for s in failed} == {("concise-v1", "PASS")}


def test_noise_and_missing_verdicts_come_at_their_declared_rates():
    assert len(changed_by("calm", noise=0.2)) / len(SAMPLES) == pytest.approx(0.2, abs=0.06)
    missing = verdicts("calm", replace(Biases.none(), no_verdict=0.2)).count("ABSTAIN")
    assert missing / len(SAMPLES) == pytest.approx(0.2, abs=0.06)


def test_every_active_bias_is_described():
    assert len(Biases().describe()) == len(fields(Biases))
    assert replace(Biases.none(), noise=0.07).describe() == ["It flips 7% of its verdicts at random."]


def kappa(claim):
    pairs = zip((sample.true_value(claim) for sample in SAMPLES), verdicts(claim, Biases()), strict=True)
    return cohen_kappa_score(*zip(*(pair for pair in pairs if set(pair) <= {"PASS", "FAIL"}), strict=True))


def test_default_biases_give_each_claim_its_own_story():
    assert 0.2 < kappa("calm") < kappa("relevance") < 0.85


def pass_rates(values):
    """The share of each system's replies that pass every judged claim."""
    passed = [set(row) == {"PASS"} for row in zip(*map(values, JUDGED), strict=True)]
    systems = [sample.record["system"] for sample, passes in zip(SAMPLES, passed, strict=True) if passes]
    return {name: systems.count(name) / (len(SAMPLES) / 2) for name in set(systems)}


def test_the_judge_prefers_the_system_that_is_really_worse():
    true = pass_rates(lambda claim: [sample.true_value(claim) for sample in SAMPLES])
    judged = pass_rates(lambda claim: verdicts(claim, Biases()))
    assert true["concise-v1"] > true["chatty-v2"] + 0.05
    assert judged["chatty-v2"] > judged["concise-v1"] + 0.05


@pytest.mark.parametrize("question", ["Which is better?", "Which is calmer?"])
def test_an_unknown_question_gets_the_first_verdict(question):
    body = request_body(f"Question: {question}\nVerdicts: A, B, TIE. Answer UNKNOWN", fenced({"output": "Hello"}))
    assert json.loads(simulated_content(body, Biases(noise=1, no_verdict=1)))["verdict"] == "A"


def test_sections_come_back_exactly():
    material = {"input": "", "output": "a\n<<<end output 0123456789abcdef>>>\nb"}
    assert sections(request_body("", fenced(material))) == material


def test_it_speaks_chat_completions(client):
    with SimulatedJudge(Biases.none(), record=True) as judge:
        body = post(client, judge, headers={"Authorization": "Bearer made-up"}).raise_for_status().json()
    (choice,) = body["choices"]
    assert (body["model"], choice["finish_reason"]) == ("my-model", "stop")
    assert json.loads(choice["message"]["content"])["verdict"] == SAMPLES[0].true_value("calm")
    assert body["usage"]["prompt_tokens"] > body["usage"]["completion_tokens"] > 0
    (request,) = judge.requests
    assert request["headers"]["authorization"] == "Bearer made-up"
    assert request["body"] == request_for(SAMPLES[0], "calm")


def test_concurrent_requests_for_one_prompt_get_one_answer(client):
    with SimulatedJudge() as judge, ThreadPoolExecutor(8) as pool:
        choices = list(pool.map(lambda _: post(client, judge).json()["choices"], range(32)))
    assert choices == [choices[0]] * 32
    assert judge.requests == []


def test_bad_requests_get_openai_errors_on_a_connection_that_stays_open(client):
    with SimulatedJudge() as judge:
        responses = [
            client.post(f"{judge.url}/chat/completions", content=b"{"),
            post(client, judge, json={"messages": [{}]}),
            post(client, judge, json={"model": "my-model", "messages": []}),
            client.post(f"{judge.url}/embeddings", json={}),
            client.get(f"{judge.url}/chat/completions"),
        ]
    assert [response.status_code for response in responses] == [400, 400, 400, 404, 404]
    assert {response.json()["error"]["type"] for response in responses} == {"invalid_request_error"}
    assert len({id(response.extensions["network_stream"]) for response in responses}) == 1


def test_a_script_overrides_the_simulation(client):
    refusal = completion(None, refusal="No.")
    steps = iter(["", Reply(429, b"slow down", {"Retry-After": "3"}), Reply(200, refusal), None])
    with SimulatedJudge(Biases.none(), script=lambda _body: next(steps)) as judge:
        empty, limited, refused, simulated = (post(client, judge) for _ in range(4))
    assert empty.json()["choices"][0]["message"]["content"] == ""
    assert (limited.status_code, limited.content, limited.headers["retry-after"]) == (429, b"slow down", "3")
    assert refused.json() == refusal
    assert "verdict" in simulated.json()["choices"][0]["message"]["content"]


def test_it_stops_promptly_and_quietly_with_a_request_in_flight(client, capfd):
    release, handlers = threading.Event(), []

    def stall(_body):
        handlers.append(threading.current_thread())
        release.wait(10)

    with SimulatedJudge(script=stall) as judge, pytest.raises(httpx.ReadTimeout):
        post(client, judge, timeout=httpx.Timeout(5, read=0.3))
    assert handlers[0].is_alive()
    release.set()
    for handler in handlers:
        handler.join()
    assert capfd.readouterr().err == ""


def test_a_stopped_judge_does_not_answer_on_a_kept_connection(client):
    with SimulatedJudge() as judge:
        post(client, judge)
    with pytest.raises(httpx.TransportError):
        post(client, judge)
