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
