"""Colour for fenced code, in one linear pass. A full lexer is slower, and can backtrack on hostile text."""

import re
from html import escape

TOKEN_CLASSES = ("comment", "string", "numeral", "keyword")

_KEYWORDS = (
    "and as async await break case catch class const continue def default defer do done elif else end enum esac except "
    "export extends false False fi finally fn for from func function if impl implements import in interface is lambda "
    "let match mut new nil None not null or package pass private protected pub public raise return static struct "
    "switch then throw throws trait true True try use var void while with yield"
)
_SQL_KEYWORDS = (
    "all alter and as asc between by case create delete desc distinct drop else end exists from group having in inner "
    "insert into is join left like limit not null on or order outer over right select set table then union update "
    "values when where with"
)
# Closing marks are optional, so that an unclosed string or comment is not scanned again from each later mark.
_BLOCK_COMMENT = r"/\*(?s:.*?)(?:\*/|\Z)"
_STRING = r'''"""(?s:.*?)(?:"""|\Z)|"(?:[^"\\\n]|\\.)*+"?|(?<![&<])'(?:[^'\\\n]|\\.)*+'?'''


def _syntax(comment: str, keywords: str) -> re.Pattern[str]:
    patterns = (comment, _STRING, r"\b\d[\w.]*", rf"\b(?:{keywords})\b")
    return re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in zip(TOKEN_CLASSES, patterns, strict=True)))


_FAMILIES = {
    "python py ruby rb r bash sh shell zsh powershell perl dockerfile": _syntax(
        r"(?<!\S)#.*", _KEYWORDS.replace(" ", "|")
    ),
    "javascript js jsx typescript ts tsx java c cpp c++ csharp cs c# go rust kotlin swift scala php dart": _syntax(
        rf"//.*|{_BLOCK_COMMENT}", _KEYWORDS.replace(" ", "|")
    ),
    "json jsonc yaml yml toml": _syntax(r"(?<!\S)(?:#|//).*", "true|false|null"),
    "sql postgresql mysql sqlite": _syntax(rf"--.*|{_BLOCK_COMMENT}", f"(?i:{_SQL_KEYWORDS.replace(' ', '|')})"),
}
_SYNTAXES = {language: syntax for languages, syntax in _FAMILIES.items() for language in languages.split()}


def highlighted(code: str, language: str) -> str:
    syntax = _SYNTAXES.get(language.partition(" ")[0].lower())
    parts, done = [], 0
    for token in syntax.finditer(code) if syntax else ():
        parts.append(f'{escape(code[done : token.start()])}<span class="{token.lastgroup}">{escape(token[0])}</span>')
        done = token.end()
    return "".join(parts) + escape(code[done:])
