import os
import shutil

import pytest


@pytest.fixture
def app(db, tmp_path):
    """The product, in this process, with no project yet."""
    from tests.support.doors import App

    return App(tmp_path)


@pytest.fixture
def shop(app):
    """Project `shop`, with the claims of `commands.RUBRIC`, and its standing cast."""
    app.apply()
    app.hire()
    return app


@pytest.fixture
def installation(tmp_path):
    """The product as separate processes, with a data folder and database of its own."""
    from tests.support.installation import Installation

    with Installation(tmp_path) as installed:
        yield installed


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])


@pytest.fixture
def judge(app):
    """Endpoint `local`, which passes everything until its `script` is changed, and a project that uses it."""
    from reviewapp.demo.simulator import SimulatedJudge
    from tests.support.judging import CHECK, JUDGED, PASS

    with SimulatedJudge(script=lambda request: PASS, record=True) as simulated:
        app.endpoint(simulated)
        app.apply([CHECK, JUDGED])
        yield simulated


@pytest.fixture
def site(live_server, tmp_path):
    """Project `shop` and its cast, served from this process: for tests of what happens in the browser."""
    from tests.support.doors import App

    app = App(tmp_path)
    app.url = live_server.url
    app.apply()
    app.hire()
    return app


@pytest.fixture
def calm(shop):
    """Project `shop` with the one claim that `commands.judged_traffic` grades."""
    shop.apply([{"key": "calm", "question": "Is the reply calm?"}])
    return shop
