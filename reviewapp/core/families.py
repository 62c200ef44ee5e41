"""Telling from names whether a judge and a system come from one family of models."""

import re

_FAMILIES = {
    "OpenAI": r"(chat)?gpt|openai|codex|davinci|o[134](?![a-z0-9])",
    "Claude": r"claude|anthropic|opus|sonnet|haiku",
    "Google": r"gemini|gemma|palm",
    "Llama": r"(code|tiny)?llama",
    "Mistral": r"mistral|mixtral|ministral|codestral|magistral",
    "Qwen": r"qwen|qwq",
    "DeepSeek": r"deepseek",
    "Grok": r"grok",
    "Phi": r"phi(?![a-z])",
    "Cohere": r"cohere|command-[ar]",
    "SmolLM": r"smollm",
    "Falcon": r"falcon",
}


def _families(name: str) -> set[str]:
    return {family for family, words in _FAMILIES.items() if re.search(rf"(?<![a-z0-9])(?:{words})", name.casefold())}


def related(judge_model: str, system: str) -> bool:
    return judge_model.casefold() == system.casefold() or bool(_families(judge_model) & _families(system))
