"""Records and claims for three public data sets, read in place."""

import json

from tests.support.shared import data_file

SCALE = {"kind": "ordinal", "labels": [1, 2, 3, 4], "passing": [3, 4]}
MTRAG_CLAIMS = [
    {"key": "faithfulness", "question": "Is the reply faithful to the passages?", **SCALE},
    {"key": "completeness", "question": "Does it use all that the passages say on the question?", **SCALE},
]
LLMBAR_CLAIMS = [{"key": "better", "kind": "pairwise", "question": "Which output follows the instruction better?"}]
TAU_CLAIMS = [{"key": "policy", "question": "Did the agent keep to the policy?", "reasons": ["unconfirmed", "refund"]}]


def _read(name):
    return json.loads(data_file(name).read_text())


def mtrag_records():
    """Longest conversations first. The study's ratings are under `ratings`, which is no field of a record."""
    data = _read("mtrag/reference_subset_with_human_evaluations.json")
    tasks = {task["task_id"]: task for task in data["tasks"]}
    documents = {document["document_id"]: document for document in data["documents"]}

    def record(evaluation):
        task = tasks[evaluation["task_id"]]
        passages = [documents[context["document_id"]] for context in task["contexts"]]
        return {
            "id": task["task_id"],
            "system": evaluation["model_id"],
            "input": task["input"],
            "output": evaluation["model_response"],
            "evidence": [{"id": p["document_id"], "title": p.get("title"), "text": p["text"]} for p in passages],
            "ratings": evaluation["annotations"],
        }

    return sorted(map(record, data["evaluations"]), key=lambda found: -len(found["input"]))


def llmbar_records():
    """The benchmark's own label is under `meta`."""
    return [
        {
            "id": number,
            "input": row["input"],
            "system": "system-one",
            "output": row["output_1"],
            "rival": {"system": "system-two", "output": row["output_2"]},
            "meta": {"better": row["label"]},
        }
        for number, row in enumerate(_read("llmbar/dataset.json"))
    ]


def tau_records():
    """Longest traces first, with the fields that give the verdict away."""
    runs = sorted(_read("tau-airline/gpt-4o-airline.json"), key=lambda run: -len(run["traj"]))
    return [
        {"id": r["task_id"], "run": r["trial"], "trace": r["traj"], "meta": {"reward": r["reward"]}, "state": r["info"]}
        for r in runs
    ]
