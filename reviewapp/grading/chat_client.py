"""Calling an OpenAI-compatible Chat Completions endpoint."""

import json
import os
import random
import threading
import time
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from reviewapp.core.errors import Refusal
from reviewapp.grading.models import Endpoint

ATTEMPTS = 3
MAX_RETRY_SECONDS = 60
MAX_REPLY_BYTES = 2_000_000


class EndpointUnusable(Refusal):
    """A fault of set-up that every call would meet. Grading pauses, rather than fill the project with errors."""


class CallFailed(Exception):
    def __init__(self, message: str, raw: str = "") -> None:
        super().__init__(message)
        self.raw = raw


class Interrupted(Exception):
    pass


@dataclass(frozen=True)
class Completion:
    text: str
    provenance: dict[str, Any]


class ChatClient:
    """Safe to share between threads."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._key = os.environ.get(endpoint.key_env, "").strip() if endpoint.key_env else ""
        if endpoint.key_env and not (self._key and self._key.isascii() and self._key.isprintable()):
            raise EndpointUnusable(f"endpoint {endpoint.name} needs its key in the variable {endpoint.key_env}")
        self._slots = threading.Semaphore(endpoint.concurrency)
        self._closed = threading.Event()
        # A transport of our own keeps httpx from sending calls to a proxy named in the environment.
        self._http = httpx.Client(
            headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
            timeout=endpoint.timeout,
            transport=httpx.HTTPTransport(limits=httpx.Limits(max_keepalive_connections=endpoint.concurrency)),
        )

    def close(self) -> None:
        self._closed.set()
        self._http.close()

    def complete(self, request: dict[str, Any]) -> Completion:
        with self._slots:
            for attempt in range(ATTEMPTS):
                if self._closed.is_set():
                    raise Interrupted
                delay = None
                try:
                    response, body = self._post(request)
                except httpx.RequestError as error:
                    failure = CallFailed(f"The call failed: {type(error).__name__}: {error}")
                else:
                    if response.is_success:
                        return _read_completion(body)
                    failure = self._failure(response, body)
                    delay = _retry_after(response.headers)
                    if not _is_transient(response) or (delay or 0) > MAX_RETRY_SECONDS:
                        break
                if attempt + 1 < ATTEMPTS:
                    self._closed.wait(0.5 * 2**attempt * random.uniform(0.75, 1) if delay is None else delay)
            raise failure

    def _post(self, request: dict[str, Any]) -> tuple[httpx.Response, str]:
        deadline = time.monotonic() + self._endpoint.timeout
        body = bytearray()
        with self._http.stream("POST", f"{self._endpoint.url}/chat/completions", json=request) as response:
            for part in response.iter_bytes():
                body += part
                if len(body) > MAX_REPLY_BYTES:
                    raise CallFailed(f"The reply is longer than {MAX_REPLY_BYTES:,} bytes.")
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("the reply took too long")
        text = body.decode(errors="replace")
        # Some servers quote the key in their errors.
        return response, text.replace(self._key, "[key]") if self._key and not response.is_success else text

    def _failure(self, response: httpx.Response, body: str) -> CallFailed:
        status = response.status_code
        if status in (401, 403) or "insufficient_quota" in body:
            cause = "its quota is used up" if "insufficient_quota" in body else "check its key"
            raise EndpointUnusable(f"endpoint {self._endpoint.name} answered HTTP {status}: {cause}")
        return CallFailed(f"The endpoint answered HTTP {status}.", body)


def _is_transient(response: httpx.Response) -> bool:
    advice = response.headers.get("x-should-retry")
    if advice in ("true", "false"):
        return advice == "true"
    return response.status_code in (408, 409, 429) or response.is_server_error


def _retry_after(headers: httpx.Headers) -> float | None:
    try:
        if "retry-after-ms" in headers:
            return max(0, float(headers["retry-after-ms"]) / 1000)
        value = headers["retry-after"]
        return max(0, float(value) if value[:1].isdigit() else parsedate_to_datetime(value).timestamp() - time.time())
    except (KeyError, ValueError):
        return None


def _read_completion(body: str) -> Completion:
    """Refusals and truncations arrive as HTTP 200, and are errors rather than verdicts."""
    try:
        reply = json.loads(body)
        choice = reply["choices"][0]
        text, refusal = choice["message"].get("content") or "", choice["message"].get("refusal")
        if not isinstance(text, str):
            raise TypeError
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise CallFailed("The reply is not a chat completion.", body) from None
    if refusal or choice.get("finish_reason") == "content_filter":
        raise CallFailed("The judge refused to answer.", body)
    if choice.get("finish_reason") == "length":
        raise CallFailed("The reply was cut off; raise the judge's max_tokens.", body)
    return Completion(text, {name: reply[name] for name in ("model", "system_fingerprint", "usage") if reply.get(name)})
