"""The addresses that judges may be called at."""

import re
from urllib.parse import urlsplit

from reviewapp.core.errors import BadInput
from reviewapp.core.text import shown, slug
from reviewapp.grading.models import Endpoint

MAX_CONCURRENCY = 256


def save_endpoint(
    name: str, *, api: str, url: str, key_env: str = "", concurrency: int = 8, timeout: float = 60
) -> Endpoint:
    if api != "openai":
        raise BadInput(f"--api {shown(api)} is not supported; use openai, for any OpenAI-compatible chat server")
    if not _is_base_url(url):
        raise BadInput("--url must be a base address such as http://127.0.0.1:11434/v1, with no password or query")
    if not re.fullmatch(r"([A-Za-z_]\w{0,149})?", key_env):
        raise BadInput("--key-env takes the name of an environment variable, not the key itself")
    if not 1 <= concurrency <= MAX_CONCURRENCY or not 0 < timeout <= 3600:
        raise BadInput(f"--concurrency must be 1 to {MAX_CONCURRENCY}, and --timeout above 0 and at most 3600 seconds")
    base = url.rstrip("/").removesuffix("/chat/completions")
    settings = {"api": api, "url": base, "key_env": key_env, "concurrency": concurrency, "timeout": timeout}
    return Endpoint.objects.update_or_create(name=slug(name, "the endpoint name"), defaults=settings)[0]


def _is_base_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        addressed = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return addressed and len(url) <= 500 and not re.search(r"[\s?#]", url) and "@" not in parts.netloc
