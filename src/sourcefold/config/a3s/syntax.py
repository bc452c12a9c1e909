"""The syntax of A3S's configuration language. An error gives a line and never quotes a value.

file  = item*
item  = NAME ("=" | ":") value  |  NAME STRING* "{" item* "}"
value = STRING | NUMBER | NAME | NAME "(" values ")" | "[" values "]" | "{" (NAME ("=" | ":") value)* "}"
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import isfinite
from typing import Any, NamedTuple

from sourcefold.model import ConfigError

MAX_CHARS = 1024 * 1024
MAX_DEPTH = 64

_TOKEN = re.compile(
    r"""(?P<space>\s+|(?:\#|//).*)
      | (?P<name>[^\W\d]\w*)
      | (?P<number>-?[0-9]++(?:\.[0-9]*+)?+(?:[eE][+-]?[0-9]++)?+(?!\w))
      | (?P<string>"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\'?)*+')
      | (?P<mark>[][{}(),=:])
      | (?P<stray>.)""",
    re.X,
)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\", '"': '"'}
_KEYWORDS = {"true": True, "false": False, "null": None}


class Call(NamedTuple):
    name: str
    arguments: list[Any]


class Attribute(NamedTuple):
    value: Any
    line: int


@dataclass
class Block:
    name: str
    line: int
    labels: list[str] = field(default_factory=list)
    attributes: dict[str, Attribute] = field(default_factory=dict)
    blocks: list[Block] = field(default_factory=list)


class _Token(NamedTuple):
    kind: str
    """`name`, `number`, `string`, `end`, or the punctuation mark itself."""
    text: str
    line: int


def error_at(line: int, message: str) -> ConfigError:
    return ConfigError(f"line {line}: {message}")


def parse(text: str) -> Block:
    """The whole file, as a block without a name."""
    if len(text) > MAX_CHARS:
        raise ConfigError("the file is over 1 MiB, the most that an ACL file may hold")
    return _Parser(text).items(Block("", 1), "end", depth=0)


def _tokens(text: str) -> Iterator[_Token]:
    line = 1
    for found in _TOKEN.finditer(re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))):
        kind, written = found.lastgroup or "", found[0]
        if kind == "space":
            line += written.count("\n")
        elif kind != "stray":
            yield _Token(written if kind == "mark" else kind, written, line)
        elif written in "\"'":
            raise error_at(line, "a string is not closed on its line")
        else:
            raise error_at(line, "a stray character; put text in straight quotes, and give numbers no unit")
    yield _Token("end", "", line)


def _unquoted(written: str) -> str:
    if written[0] == "'":
        return written[1:-1].replace("\\'", "'")
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[0]), written[1:-1])


def _number(token: _Token) -> int | float:
    number = float(token.text)
    if not isfinite(number):
        raise error_at(token.line, "the number is too large")
    # ACL has only floats, but counts must reach the services as integers.
    return int(number) if number.is_integer() and abs(number) <= 2**53 else number


class _Parser:
    def __init__(self, text: str) -> None:
        self._tokens = _tokens(text)
        self._next = next(self._tokens)

    def items(self, block: Block, closing: str, depth: int) -> Block:
        while not self._closes(closing, block.line, depth):
            name = self._expect("a name", "name")
            if self._take("=", ":"):
                block.attributes[name.text] = Attribute(self._value(name.line, depth), name.line)
                continue
            inner = Block(name.text, name.line)
            while label := self._take("string"):
                inner.labels.append(_unquoted(label.text))
            if not self._take("{"):
                raise error_at(name.line, "expected `=` or `{` after the name")
            block.blocks.append(self.items(inner, "}", depth + 1))
        return block

    def _value(self, line: int, depth: int) -> Any:
        token = self._take("string", "number", "name", "[", "{")
        if token is None or (token.kind == "name" and self._next.kind in ("=", ":")):
            raise error_at(line, "expected a value; put text in quotes")
        if token.kind == "string":
            return _unquoted(token.text)
        if token.kind == "number":
            return _number(token)
        if token.kind == "[":
            return self._values("]", token.line, depth + 1)
        if token.kind == "{":
            return self._object(token.line, depth + 1)
        if self._take("("):
            return Call(token.text, self._values(")", token.line, depth + 1))
        return _KEYWORDS.get(token.text, token.text)

    def _values(self, closing: str, line: int, depth: int) -> list[Any]:
        values = []
        while not self._closes(closing, line, depth):
            values.append(self._value(self._next.line, depth))
            if self._next.kind not in (closing, "end"):
                self._expect(f"`,` or `{closing}`", ",")
        return values

    def _object(self, line: int, depth: int) -> dict[str, Any]:
        fields = {}
        while not self._closes("}", line, depth):
            name = self._expect("a name", "name")
            self._expect("`=`", "=", ":")
            fields[name.text] = self._value(name.line, depth)
            self._take(",")
        return fields

    def _closes(self, closing: str, opened_on: int, depth: int) -> bool:
        if depth > MAX_DEPTH:
            raise error_at(opened_on, f"nested more than {MAX_DEPTH} deep")
        if self._next.kind == "end" != closing:
            raise error_at(opened_on, f"what opens here has no closing `{closing}`")
        return self._take(closing) is not None

    def _take(self, *kinds: str) -> _Token | None:
        token = self._next
        if token.kind not in kinds:
            return None
        self._next = next(self._tokens, token)
        return token

    def _expect(self, what: str, *kinds: str) -> _Token:
        if token := self._take(*kinds):
            return token
        raise error_at(self._next.line, f"expected {what}")
