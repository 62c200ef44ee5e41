"""Tokens and their cost."""

from dataclasses import dataclass

CHARACTERS_PER_TOKEN = 4


@dataclass(frozen=True)
class Spend:
    tokens: int = 0
    cost: float = 0

    def __add__(self, other: "Spend") -> "Spend":
        return Spend(self.tokens + other.tokens, self.cost + other.cost)

    def __sub__(self, other: "Spend") -> "Spend":
        return Spend(self.tokens - other.tokens, self.cost - other.cost)


@dataclass(frozen=True)
class Limit:
    tokens: int | None = None
    cost: float | None = None

    def allows(self, spend: Spend) -> bool:
        return (self.tokens is None or spend.tokens <= self.tokens) and (self.cost is None or spend.cost <= self.cost)

    def __str__(self) -> str:
        parts = [money(self.cost)] if self.cost is not None else []
        return " and ".join(parts + ([f"{self.tokens:,} tokens"] if self.tokens is not None else []))


def estimated_tokens(text: str) -> int:
    """By bytes, since other scripts take more tokens per character than English does."""
    return len(text.encode()) // CHARACTERS_PER_TOKEN + 1


def money(amount: float) -> str:
    return f"{amount:,.2f}" if amount >= 1 or amount == 0 else f"{amount:.4f}"
