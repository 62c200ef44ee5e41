"""The data folder."""

import os
import secrets
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path


def home_path() -> Path:
    return Path(os.environ.get("REVIEWAPP_HOME") or user_data_path("reviewapp")).expanduser().resolve()


def open_home() -> Path:
    home = home_path()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return home


def private_file(path: Path) -> Path:
    """Create the file, if it is missing, so that only its owner can read it."""
    if not path.exists():
        path.touch(mode=0o600)
    return path


def secret_key(home: Path) -> str:
    with FileLock(home / "secret-key.lock"):
        path = private_file(home / "secret-key")
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()
