"""Titles and snippets from services that promise plain text, but let some markup through."""

import re

from sourcefold.source import plain

_NOTATION = re.compile(r"[\w)\]]<(su[pb])>[^<>]{1,80}</\1>|<sup>\d{1,3}</sup>\w|</(?:\w+:)?math>", re.I)


def extract(text: str | None) -> str:
    """`text` as it is, since it may be about `<div>`, unless an exponent or a formula shows it is markup."""
    return plain(text) if text and "</" in text and _NOTATION.search(text) else text or ""
