"""Rows as pandas frames, and large sets of ids as a few bytes."""

import zlib

import numpy as np
import pandas as pd
from django.db.models import QuerySet
from numpy.typing import ArrayLike, NDArray
from pandas.api.types import union_categoricals

from reviewapp.storage.bulk import chunks

_ROWS_AT_ONCE = 50_000


def read_frame(rows: QuerySet, **columns: tuple[str, str]) -> pd.DataFrame:
    """Each column is a field and a pandas type. Read in pieces, so a million rows are never all Python objects."""
    values = rows.values_list(*(field for field, _ in columns.values())).iterator(_ROWS_AT_ONCE)
    types = {name: kind for name, (_, kind) in columns.items()}
    texts = [name for name, kind in types.items() if kind == "category"]

    def typed(chunk: list[tuple[object, ...]]) -> pd.DataFrame:
        return pd.DataFrame(chunk, columns=list(types)).astype(types | dict.fromkeys(texts, "str")).astype(types)

    pieces = [typed(chunk) for chunk in chunks(values, _ROWS_AT_ONCE)] or [typed([])]
    frame = pd.concat([piece.drop(columns=texts) for piece in pieces], ignore_index=True)
    return frame.assign(**{name: union_categoricals([piece[name] for piece in pieces]) for name in texts})


def pack_ids(ids: ArrayLike) -> bytes:
    return zlib.compress(np.diff(np.sort(np.asarray(ids)), prepend=0).astype("<i8").tobytes(), 1)


def unpack_ids(packed: bytes | memoryview) -> NDArray[np.int64]:
    return np.frombuffer(zlib.decompress(packed), dtype="<i8").cumsum()
