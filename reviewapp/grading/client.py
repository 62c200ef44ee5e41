"""Calling one endpoint, within its limits, and retrying only the faults that pass."""

import json
import os
import random
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta
from email.utils import parsedate_to_datetime

import httpx

from reviewapp.core.errors import Refusal
from reviewapp.core.text import storable
from reviewapp.grading.models import Endpoint
from reviewapp.grading.protocols import WIRES, Reply, Request

ATTEMPTS = 3
MAX_RETRY_SECONDS = 60
MAX_REPLY_BYTES = 2_000_000

_SET_UP_FAULTS = {
    401: "check its key",
    402: "check its billing",
    403: "check its key",
    404: "check its address and the model's name",
}


class EndpointUnusable(Refusal):
    """A fault that every call would meet. The run stops, rather than fill the project with errors."""

    def __init__(self, message: str, retry_in: timedelta | None = None) -> None:
        super().__init__(message)
        self.retry_in = retry_in


class MissingKey(EndpointUnusable):
    """A fault of this process alone: another may have the key."""


class Interrupted(Exception):
    pass


class Client:
    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self.next_call_at = endpoint.next_call_at
        self._wire = WIRES[endpoint.api]
        self._key = os.environ.get(endpoint.key_env, "").strip() if endpoint.key_env else ""
        if endpoint.key_env and not (self._key and self._key.isascii() and self._key.isprintable()):
            raise MissingKey(f"endpoint {endpoint.name} needs its key in the variable {endpoint.key_env}")
        self._no_temperature: set[str] = set()
        self._turn = threading.Lock()
        self._halted = threading.Event()
        self._pool = ThreadPoolExecutor(endpoint.concurrency)
        # A transport of our own keeps httpx from sending calls to a proxy named in the environment.
        self._http = httpx.Client(
            headers=self._wire.headers(self._key),
            timeout=endpoint.timeout,
            transport=httpx.HTTPTransport(limits=httpx.Limits(max_keepalive_connections=endpoint.concurrency)),
        )

    def send(self, request: Request) -> Future[Reply]:
        return self._pool.submit(self._complete, request)

    def halt(self) -> None:
        """Calls on the wire finish, so that what they cost is known. The others raise Interrupted."""
        self._halted.set()

    def close(self) -> None:
        self.halt()
        self._pool.shutdown(wait=False, cancel_futures=True)
        self._http.close()

    def _complete(self, request: Request) -> Reply:
        attempt = 0
        while True:
            self._wait_for_turn()
            temperature = None if request.model in self._no_temperature else request.temperature
            try:
                response, body = self._post(request, temperature)
            except httpx.RequestError as error:
                reply, delay = Reply(fault=f"The call failed: {type(error).__name__}: {error}"), _backoff(attempt)
            else:
                if response.is_success:
                    return replace(self._read(body), temperature=temperature)
                if response.status_code == 400 and temperature is not None and "temperature" in body:
                    self._no_temperature.add(request.model)
                    continue
                self._stop_if_unusable(response, body)
                reply = Reply(body, f"The endpoint answered HTTP {response.status_code}.")
                asked = _retry_after(response.headers)
                delay = _backoff(attempt) if asked is None else asked
                if not _is_transient(response):
                    return reply
                if delay > MAX_RETRY_SECONDS:
                    self.halt()
                    wait = timedelta(seconds=round(min(delay, 86_400)))
                    raise EndpointUnusable(f"endpoint {self.endpoint.name} asks us to wait for {wait}", wait)
                if response.status_code == 429 and asked:
                    with self._turn:
                        self.next_call_at = max(self.next_call_at, time.time() + asked)
            attempt += 1
            if attempt == ATTEMPTS:
                return reply
            self._halted.wait(delay)

    def _wait_for_turn(self) -> None:
        """Retries count towards the rate limit too."""
        while not self._halted.is_set():
            with self._turn:
                now, rate = time.time(), self.endpoint.calls_per_minute
                if now >= self.next_call_at:
                    self.next_call_at = now + 60 / rate if rate else 0
                    return
            self._halted.wait(self.next_call_at - now)
        raise Interrupted

    def _post(self, request: Request, temperature: float | None) -> tuple[httpx.Response, str]:
        sent = self._wire.body(request) | ({} if temperature is None else {"temperature": temperature})
        deadline = time.monotonic() + self.endpoint.timeout
        body = bytearray()
        with self._http.stream("POST", self.endpoint.url + self._wire.path, json=sent) as response:
            for part in response.iter_bytes():
                body += part
                if len(body) > MAX_REPLY_BYTES:
                    break
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("the reply took too long")
        text = storable(body.decode(errors="replace"))
        # Some servers quote the key in their errors.
        return response, text.replace(self._key, "[key]") if self._key and not response.is_success else text

    def _read(self, body: str) -> Reply:
        try:
            reply = self._wire.read(json.loads(body))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return Reply(body[:10_000], f"The reply is not one that the {self.endpoint.api} protocol allows.")
        return replace(reply, text=body) if reply.fault else reply

    def _stop_if_unusable(self, response: httpx.Response, body: str) -> None:
        cause = "its quota is used up" if "insufficient_quota" in body else _SET_UP_FAULTS.get(response.status_code)
        if cause:
            self.halt()
            raise EndpointUnusable(f"endpoint {self.endpoint.name} answered HTTP {response.status_code}: {cause}")


def _backoff(attempt: int) -> float:
    return float(0.5 * 2**attempt * random.uniform(0.75, 1))


def _is_transient(response: httpx.Response) -> bool:
    advice = response.headers.get("x-should-retry")
    if advice in ("true", "false"):
        return bool(advice == "true")
    return response.status_code in (408, 409, 429) or response.is_server_error


def _retry_after(headers: httpx.Headers) -> float | None:
    try:
        if "retry-after-ms" in headers:
            return max(0, float(headers["retry-after-ms"]) / 1000)
        value = headers["retry-after"]
        return max(0, float(value) if value[:1].isdigit() else parsedate_to_datetime(value).timestamp() - time.time())
    except (KeyError, ValueError):
        return None
