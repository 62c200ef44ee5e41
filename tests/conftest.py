"""Tests run on SQLite, or on throwaway databases of the server that TEST_DATABASE_URL names."""

import os
import shutil
import tempfile

import django
import pytest
from hypothesis import settings as hypothesis_settings

from reviewapp.config import use_settings

pytest_plugins = ["tests.support.fixtures"]

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
hypothesis_settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    home = tempfile.mkdtemp(prefix="reviewapp-tests-")
    config.add_cleanup(lambda: shutil.rmtree(home))
    os.environ.update(REVIEWAPP_HOME=home, DATABASE_URL=os.environ.get("TEST_DATABASE_URL", ""), REDIS_URL="")
    # Playwright keeps an event loop running in the main thread, which Django would take for async code.
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
    use_settings()
    from django.conf import settings

    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    if not os.environ["DATABASE_URL"]:
        settings.DATABASES["default"].setdefault("TEST", {})["NAME"] = f"{home}/test.sqlite3"
    django.setup()
