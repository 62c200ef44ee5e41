"""The simulated judge, served on loopback over OpenAI's Chat Completions and Anthropic's Messages protocols."""

import hashlib
import json
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

from reviewapp.core.spending import CHARACTERS_PER_TOKEN
from reviewapp.demo.judging import Biases, prompt_text, sections, simulated_content

__all__ = ["MODEL", "Biases", "Reply", "SimulatedJudge", "completion", "message", "sections"]

MODEL = "simulated-judge"
_DEFAULT_BIASES = Biases()


@dataclass(frozen=True)
class Reply:
    """An HTTP response, sent as it is."""

    status: int
    body: dict[str, Any] | bytes = b""
    headers: dict[str, str] = field(default_factory=dict)


Script = Callable[[dict[str, Any]], str | Reply | None]


def completion(
    content: str | None,
    *,
    model: str = MODEL,
    finish_reason: str = "stop",
    refusal: str | None = None,
    prompt_tokens: int = 1,
) -> dict[str, Any]:
    """The body of a successful response."""
    completion_tokens = len(content or "") // CHARACTERS_PER_TOKEN + 1
    message = {"role": "assistant", "content": content, "refusal": refusal}
    return {
        "id": f"chatcmpl-{hashlib.sha256(json.dumps(message).encode()).hexdigest()[:24]}",
        "object": "chat.completion",
        "created": int(time.time()),
        "model": model,
        "choices": [{"index": 0, "message": message, "logprobs": None, "finish_reason": finish_reason}],
        "usage": {
            "prompt_tokens": prompt_tokens,
            "completion_tokens": completion_tokens,
            "total_tokens": prompt_tokens + completion_tokens,
        },
    }


def message(
    content: str, *, model: str = MODEL, stop_reason: str = "end_turn", prompt_tokens: int = 1
) -> dict[str, Any]:
    """The same, in Anthropic's protocol."""
    return {
        "id": f"msg_{hashlib.sha256(content.encode()).hexdigest()[:24]}",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": [{"type": "text", "text": content}],
        "stop_reason": stop_reason,
        "stop_sequence": None,
        "usage": {"input_tokens": prompt_tokens, "output_tokens": len(content) // CHARACTERS_PER_TOKEN + 1},
    }


_BODIES: dict[str, Callable[..., dict[str, Any]]] = {"/v1/chat/completions": completion, "/v1/messages": message}


def _error(status: int, message: str, param: str | None = None) -> Reply:
    error = {"message": message, "type": "invalid_request_error", "param": param, "code": None}
    return Reply(status, {"error": error})


class SimulatedJudge:
    """A context manager that serves at `url`.

    `script` sees each valid request first. It returns the message content, a whole `Reply`, or None to leave
    the request to the simulation. With `record`, `requests` keeps each JSON body and its lower-cased headers.
    """

    def __init__(
        self, biases: Biases = _DEFAULT_BIASES, port: int = 0, script: Script | None = None, record: bool = False
    ) -> None:
        self.biases = biases
        self.port = port
        self.script = script
        self.requests: list[dict[str, Any]] = []
        self._record = record

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}/v1"

    def __enter__(self) -> Self:
        self._server = _Server(self)
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=(0.05,), name="simulated-judge", daemon=True).start()
        return self

    def __exit__(self, *_exception: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def respond(self, path: str, headers: dict[str, str], payload: bytes) -> Reply:
        try:
            body = json.loads(payload)
        except ValueError:
            body = None
        if not isinstance(body, dict):
            return _error(400, "The request body must be a JSON object.")
        if self._record:
            self.requests.append({"path": path, "headers": headers, "body": body})
        if not isinstance(body.get("model"), str):
            return _error(400, "You must provide a model parameter.", "model")
        messages = body.get("messages")
        if not (isinstance(messages, list) and messages and all(isinstance(turn, dict) for turn in messages)):
            return _error(400, "'messages' must be a non-empty list of objects.", "messages")

        scripted = self.script(body) if self.script else None
        if isinstance(scripted, Reply):
            return scripted
        content = simulated_content(body, self.biases) if scripted is None else scripted
        prompt_tokens = len(prompt_text(body, "system", "developer", "user")) // CHARACTERS_PER_TOKEN
        return Reply(200, _BODIES[path](content, model=body["model"], prompt_tokens=prompt_tokens))


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, judge: SimulatedJudge) -> None:
        self.judge = judge
        self._connections: set[socket.socket] = set()
        super().__init__(("127.0.0.1", judge.port), _Handler)

    def process_request(self, request: Any, client_address: Any) -> None:
        self._connections.add(request)
        super().process_request(request, client_address)

    def close_request(self, request: Any) -> None:
        self._connections.discard(request)
        super().close_request(request)

    def server_close(self) -> None:
        super().server_close()
        # Otherwise a kept-alive connection would go on being answered by a judge that has stopped.
        for connection in self._connections.copy():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "0")
        if not length.isdecimal():
            self.close_connection = True
            self._send(_error(400, "Content-Length must be a number."))
            return
        payload = self.rfile.read(int(length))
        if self.command == "POST" and self.path in _BODIES:
            self._send(self.server.judge.respond(self.path, {k.lower(): v for k, v in self.headers.items()}, payload))
        else:
            self._send(_error(404, f"Invalid URL ({self.command} {self.path})"))

    do_GET = do_POST

    def _send(self, reply: Reply) -> None:
        """In one write, so that the client never waits on a second packet."""
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        headers = {"content-type": "application/json", "content-length": str(len(body))}
        headers |= {name.lower(): value for name, value in reply.headers.items()}
        phrase = self.responses.get(reply.status, ("",))[0]
        lines = [f"HTTP/1.1 {reply.status} {phrase}", *(f"{name}: {value}" for name, value in headers.items())]
        self.wfile.write("\r\n".join([*lines, "", ""]).encode("latin-1") + body)

    def log_message(self, format: str, *args: Any) -> None:
        """Stay quiet."""
