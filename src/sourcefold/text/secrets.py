"""Keeping keys out of whatever is shown or stored."""

from collections.abc import Iterable
from hashlib import sha256
from urllib.parse import quote, quote_plus

from sourcefold.text.patterns import regex

REDACTED = "REDACTED"

# A shorter string is no real key, and replacing it would mangle ordinary words.
_SHORTEST_SECRET = 6
_USERINFO = regex(r"(?<=://)[^/?#]*@")


def redact(content: bytes, secrets: Iterable[str]) -> bytes:
    for secret in secrets:
        if len(secret) >= _SHORTEST_SECRET and not secret.startswith(REDACTED):
            for form in {secret, quote(secret, safe=""), quote_plus(secret), secret.replace("/", "\\/")}:
                if form.encode() in content:
                    content = content.replace(form.encode(), placeholder(secret).encode())
    return content


def redact_text(text: str, secrets: Iterable[str]) -> str:
    return redact(text.encode(errors="replace"), secrets).decode()


def without_userinfo(url: str) -> str:
    return _USERINFO.sub("", url, count=1) if "@" in url else url


def placeholder(secret: str, digits: int = 4) -> str:
    """What is shown for `secret`. Its digits tell one secret from another."""
    return f"{REDACTED}-{fingerprint(secret)[:digits]}"


def fingerprint(*parts: object) -> str:
    """A name for `parts` in a store, from which they cannot be read back."""
    return sha256(repr(parts).encode(errors="replace")).hexdigest()[:32]
