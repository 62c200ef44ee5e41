"""Users' regular expressions."""

from functools import lru_cache
from typing import Any

import re2

from reviewapp.core.text import shown


@lru_cache(maxsize=512)
def compile_pattern(pattern: str) -> Any:
    """RE2 runs in linear time, so no pattern can hang a worker."""
    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        raise ValueError(
            f"{shown(pattern)} is not an RE2 pattern (look-around and back-references are not supported)"
        ) from error
