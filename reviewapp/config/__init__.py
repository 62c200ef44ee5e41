"""Settings, root URLs, and the WSGI and Celery apps: wiring only."""

import os


def use_settings() -> None:
    """Set outright: the user's shell may name the settings of some other Django project."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "reviewapp.config.settings"
