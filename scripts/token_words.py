"""Writes the two lists that the token estimate reads: python scripts/token_words.py

Both come from the vocabulary of cl100k_base alone, which bpe-openai has built in.
"""

import re
import textwrap
from contextlib import suppress
from pathlib import Path

from bpe_openai import get_encoding

FOLDER = Path(__file__).resolve().parents[1] / "src" / "sourcefold" / "evidence" / "tokens"
# The ids from here on are special tokens, such as <|endoftext|>.
ORDINARY_TOKENS = 100_256
# Most short tokens are pieces of words. Only the frequent ones, which have low ids, are listed.
SHORT_WORD, FREQUENT_IDS = 4, 10_000
WORD = re.compile(r" [A-Za-z][a-z]+")


def vocabulary() -> dict[str, int]:
    """The id of each token that consists of whole characters."""
    encoding = get_encoding("cl100k_base")
    ids = {}
    for number in range(ORDINARY_TOKENS):
        with suppress(UnicodeDecodeError):
            ids[encoding.decode_single_token_bytes(number).decode()] = number
    return ids


def words(ids: dict[str, int]) -> list[str]:
    """The words that are one token after a space. A capitalised one must be a token in lower case too."""
    found = [
        token.lstrip()
        for token in ids
        if WORD.fullmatch(token)
        and token.lower() in ids
        and (len(token.lstrip()) > SHORT_WORD or ids[token.lower()] < FREQUENT_IDS)
    ]
    return sorted(found, key=lambda word: (word.lower(), word))


def characters(ids: dict[str, int]) -> str:
    """The printable characters outside ASCII that are one token."""
    return "".join(
        sorted(each for each in ids if len(each) == 1 and each.isprintable() and not each.isascii())
    )


def write(name: str, text: str, width: int) -> None:
    (FOLDER / name).write_text(textwrap.fill(text, width) + "\n", "utf-8", newline="\n")


if __name__ == "__main__":
    ids = vocabulary()
    write("words.txt", " ".join(words(ids)), 110)
    write("characters.txt", characters(ids), 50)
