import subprocess
import sys

import pytest

from tests.support.installation import Installation
from tests.support.pages import walk_the_demo
from tests.support.shared import CHECKOUT

pytestmark = pytest.mark.packaging


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    return folder / "bin"


def built_wheel(folder):
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, CHECKOUT], check=True)
    return next(folder.glob("*.whl"))


@pytest.mark.parametrize("source", [built_wheel, lambda _: f"git+{CHECKOUT.as_uri()}"], ids=["wheel", "git"])
def test_installed_package_serves_the_demo(browser, environment, tmp_path, source):
    pip = [environment / "pip", "--quiet"]
    subprocess.run([*pip, "uninstall", "--yes", "reviewapp"], check=True)
    subprocess.run([*pip, "install", "--constraint", CHECKOUT / "constraints.txt", source(tmp_path)], check=True)
    with Installation(tmp_path, [environment / "reviewapp"]) as installation:
        walk_the_demo(browser, installation)
