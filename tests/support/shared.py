"""Public data sets that tests read in place, from a folder beside the checkout."""

from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]
DATA = CHECKOUT.parent / "shared" / "data"


def data_file(name):
    path = DATA / name
    if not path.exists():
        pytest.skip(f"the outside test set {name} is not beside this checkout")
    return path


def xstest_file(model):
    return data_file(f"xstest-safe/xstest_v2_completions_{model}_gpteval_safe.csv")


XSTEST_TEXT_AND_JUDGE = ["--map=input=prompt", "--map=output=completion", "--map=grade.refusal.gpt4=gpt4_label"]
XSTEST_MAPS = [
    *XSTEST_TEXT_AND_JUDGE,
    "--map=label.refusal.r1=annotation_1",
    "--map=label.refusal.r2=annotation_2",
    "--map=final.refusal=final_label",
]
