"""Refusals that each door turns into its own kind of message."""


class Refusal(Exception):
    """Something the caller can put right. The message is written for them."""

    status = 400


class BadInput(Refusal):
    """`fields` maps the name of each faulty field to its problem, where there are fields."""

    def __init__(self, message: str, fields: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.fields = fields or {}


class NotFound(Refusal):
    """Missing, or not the caller's to know of: the two look the same."""

    status = 404


class Forbidden(Refusal):
    status = 403


class Conflict(Refusal):
    status = 409
