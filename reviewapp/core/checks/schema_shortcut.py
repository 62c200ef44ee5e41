"""A quick yes for values that fit a schema of everyday keywords, since jsonschema is slow to give one.

It never says no: a value that it cannot vouch for goes on to jsonschema.
"""

import operator
from collections.abc import Callable
from typing import Any

from reviewapp.core.patterns import compile_pattern
from reviewapp.core.text import storable

Test = Callable[[Any], bool]

_TYPES: dict[str, tuple[type, ...]] = {
    "object": (dict,),
    "array": (list,),
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "null": (type(None),),
}
_ANNOTATIONS = ("title", "description", "default", "examples", "$comment")
_LIMITS = {
    "minimum": operator.ge,
    "maximum": operator.le,
    "exclusiveMinimum": operator.gt,
    "exclusiveMaximum": operator.lt,
}
_SIZES = {
    "minLength": (str, operator.ge),
    "maxLength": (str, operator.le),
    "minItems": (list, operator.ge),
    "maxItems": (list, operator.le),
}


def shortcut(schema: dict[str, Any] | bool) -> Test:
    if isinstance(schema, bool):
        return lambda _: schema
    tests = [_test(keyword, rule, schema) for keyword, rule in schema.items() if keyword not in _ANNOTATIONS]
    return tests[0] if len(tests) == 1 else lambda value: all(test(value) for test in tests)


def _test(keyword: str, rule: Any, schema: dict[str, Any]) -> Test:
    if keyword == "type":
        types = {kind for name in ([rule] if isinstance(rule, str) else rule) for kind in _TYPES[name]}
        return lambda value: type(value) in types
    if keyword in ("enum", "const"):
        texts = {option for option in (rule if keyword == "enum" else [rule]) if isinstance(option, str)}
        return lambda value: isinstance(value, str) and value in texts
    if keyword == "required":
        names = set(rule)
        return lambda value: not isinstance(value, dict) or value.keys() >= names
    if keyword == "properties":
        tests = [(name, shortcut(child)) for name, child in rule.items()]
        return lambda value: not isinstance(value, dict) or all(fit(value[key]) for key, fit in tests if key in value)
    if keyword == "additionalProperties":
        named, fits = set(schema.get("properties", ())), shortcut(rule)
        return lambda value: not isinstance(value, dict) or all(fits(value[key]) for key in value.keys() - named)
    if keyword == "items":
        fits = shortcut(rule)
        return lambda value: not isinstance(value, list) or all(map(fits, value))
    if keyword == "uniqueItems":
        return lambda value: isinstance(value, list) and len({v for v in value if isinstance(v, str)}) == len(value)
    if keyword == "anyOf":
        options = [shortcut(option) for option in rule]
        return lambda value: any(option(value) for option in options)
    if keyword == "pattern":
        search = compile_pattern(rule).search
        return lambda value: not isinstance(value, str) or bool(search(storable(value)))
    if keyword in _LIMITS:
        within = _LIMITS[keyword]
        return lambda value: not isinstance(value, (int, float)) or within(value, rule)
    if keyword in _SIZES:
        kind, within = _SIZES[keyword]
        return lambda value: not isinstance(value, kind) or within(len(value), rule)
    return lambda _: False
