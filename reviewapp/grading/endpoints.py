"""The addresses that judges may be called at.

One worker at a time holds an endpoint and makes all its calls, so its limits hold however many workers run.
"""

import re
from urllib.parse import urlsplit

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from reviewapp.core.errors import BadInput
from reviewapp.core.text import listed, shown, slug
from reviewapp.grading import runs
from reviewapp.grading.client import EndpointUnusable
from reviewapp.grading.models import Endpoint, Run
from reviewapp.grading.pending import LEASE
from reviewapp.grading.protocols import WIRES

MAX_CONCURRENCY = 256


def save_endpoint(
    name: str,
    *,
    api: str,
    url: str,
    key_env: str = "",
    concurrency: int = 8,
    calls_per_minute: int | None = None,
    timeout: float = 60,
) -> Endpoint:
    if api not in WIRES:
        raise BadInput(f"--api {shown(api)} is not one of {listed(WIRES)}")
    if not _is_base_url(url):
        raise BadInput("--url must be a base address such as http://127.0.0.1:11434/v1, with no password or query")
    if not re.fullmatch(r"([A-Za-z_]\w{0,149})?", key_env):
        raise BadInput("--key-env takes the name of an environment variable, not the key itself")
    if not 1 <= concurrency <= MAX_CONCURRENCY or not 0 < timeout <= 3600:
        raise BadInput(f"--concurrency must be 1 to {MAX_CONCURRENCY}, and --timeout above 0 and at most 3600 seconds")
    if calls_per_minute is not None and not 1 <= calls_per_minute <= 1_000_000:
        raise BadInput("--rpm must be 1 to 1,000,000")
    base = url.rstrip("/").removesuffix(WIRES[api].path)
    if api != "openai" and not base.endswith("/v1"):
        base += "/v1"  # Anthropic and Ollama give their addresses without it.
    limits = {"concurrency": concurrency, "calls_per_minute": calls_per_minute, "timeout": timeout}
    settings = {"api": api, "url": base, "key_env": key_env, **limits}
    endpoint = Endpoint.objects.update_or_create(name=slug(name, "the endpoint name"), defaults=settings)[0]
    runs.try_again(Run.State.FAILED, message__contains=f"endpoint {name}")
    return endpoint


def _is_base_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        addressed = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return addressed and len(url) <= 490 and not re.search(r"[\s?#]", url) and "@" not in parts.netloc


@transaction.atomic
def take(names: set[str], worker: str) -> list[Endpoint] | None:
    """All of them, or None while another worker holds any."""
    endpoints = list(Endpoint.objects.filter(name__in=names).select_for_update().order_by("id"))
    for name in sorted(names - {endpoint.name for endpoint in endpoints}):
        raise EndpointUnusable(f"there is no endpoint {name}; add it with `reviewapp endpoint add {name}`")
    now = timezone.now()
    if any(endpoint.held_until > now for endpoint in endpoints):
        return None
    Endpoint.objects.filter(name__in=names).update(holder=worker, held_until=now + LEASE)
    return endpoints


def keep(endpoint: Endpoint, worker: str, next_call_at: float) -> bool:
    """False if the worker has lost the endpoint, or the operator has changed it."""
    same = Q(api=endpoint.api, url=endpoint.url, key_env=endpoint.key_env, timeout=endpoint.timeout)
    same &= Q(concurrency=endpoint.concurrency, calls_per_minute=endpoint.calls_per_minute)
    mine = Endpoint.objects.filter(pk=endpoint.pk, holder=worker)
    mine.update(held_until=timezone.now() + LEASE, next_call_at=next_call_at)
    return mine.filter(same).exists()


def give_back(worker: str) -> None:
    Endpoint.objects.filter(holder=worker).update(holder="", held_until=timezone.now())
