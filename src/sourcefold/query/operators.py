"""Reading a query that has operators: AND, OR, NOT, brackets, `word*` and fields."""

from typing import NoReturn, cast

from sourcefold.model import UsageError
from sourcefold.model.query_tree import Field, Node, Term, all_of, any_of, negated
from sourcefold.query.tokens import Token
from sourcefold.text.patterns import regex

MAX_DEPTH = 32

_SHOWN_AROUND = 25
# With no other operator, `A*`, `RRT*` and `char*` are names.
_SURELY_TRUNCATED = regex(r"(?![A-Z]{3}\*|(?:char|void|int|float|double|FILE)\*)(?:\w+-)*\w{3,}\*")
_TRUNCATED = regex(r".*\w\w\*")
_OPEN_QUOTATION = regex(r'-?["“„]\w')
_INNER_STAR = regex(r"[a-z]{2}\*(?=[a-z ])")


def has_operators(tokens: list[Token], text: str) -> bool:
    return any(
        token.kind in ("AND", "OR", "NOT")
        or (token.kind == "word" and _SURELY_TRUNCATED.fullmatch(text, token.start + token.minus, token.end))
        or (token.kind == "field" and _is_field(token, text, first=token is tokens[0]))
        for token in tokens
    )


def _is_field(token: Token, text: str, *, first: bool) -> bool:
    """A pasted "Title: ..." or "missing title: ..." is prose."""
    return bool(text[token.end : token.end + 1].strip()) or (first and token.text.islower())


def malformed(problem: str, text: str, at: int) -> UsageError:
    before, after = text[max(0, at - _SHOWN_AROUND) : at], text[at : at + _SHOWN_AROUND]
    place = f"{'…' * (at > len(before))}{before}▶{after}{'…' * (at + len(after) < len(text))}"
    return UsageError(f"{problem}, at character {at + 1}: {place}")


def read_tree(tokens: list[Token], text: str) -> Node:
    """Raises `UsageError` if the query is malformed."""
    return _Reader(tokens, text).whole()


class _Reader:
    """OR binds tighter than AND and NOT, so `a NOT b OR c` excludes both b and c."""

    def __init__(self, tokens: list[Token], text: str) -> None:
        self._tokens = tokens
        self._text = text
        self._at = 0

    def whole(self) -> Node:
        tree = self._conditions(None, depth=0)
        if extra := self._take(")"):
            self._fail("this bracket closes nothing", extra)
        return tree

    def _conditions(self, field: Field | None, depth: int) -> Node:
        parts: list[Node] = []
        while not parts or self._take("AND") or self._next() not in (None, ")"):
            excluded = self._take_nots()
            either = [self._operand(field, depth)]
            while self._take("OR"):
                either.append(self._operand(field, depth))
            parts.append(negated(any_of(either)) if excluded else any_of(either))
        return all_of(parts)

    def _operand(self, field: Field | None, depth: int) -> Node:
        excluded = self._take_nots()
        while named := self._take("field"):
            field, excluded = cast(Field, named.text.lower()), excluded ^ named.minus
        token = self._take("word", "phrase", "(") or self._fail_for_want_of_an_operand()
        node = self._group(token, field, depth + 1) if token.kind == "(" else self._term(token, field)
        return negated(node) if excluded ^ token.minus else node

    def _group(self, opening: Token, field: Field | None, depth: int) -> Node:
        if depth > MAX_DEPTH:
            self._fail(f"brackets may be nested {MAX_DEPTH} deep, and these go deeper", opening)
        node = self._conditions(field, depth)
        if not self._take(")"):
            self._fail("this bracket is never closed", opening)
        return node

    def _term(self, token: Token, field: Field | None) -> Term:
        typed = self._text[token.start : token.end]
        if token.kind == "word" and _OPEN_QUOTATION.match(typed):
            self._fail("this quotation mark is never closed", token)
        if _INNER_STAR.search(token.text):
            self._fail("a star may only end a word or a phrase; join the other forms with OR", token)
        prefix = _TRUNCATED.fullmatch(token.text) is not None
        return Term(token.text[:-1] if prefix else token.text, token.kind == "phrase", prefix, field)

    def _fail_for_want_of_an_operand(self) -> NoReturn:
        before = self._tokens[self._at - 1] if self._at else None
        if self._next() in ("AND", "OR") and (not before or before.kind == "("):
            token, side = self._tokens[self._at], "before"
        elif before:
            token, side = before, "after"
        else:
            self._fail("this bracket closes nothing", self._tokens[0])
        if token.kind == "(":
            self._fail("this bracket has nothing in it", token)
        name = token.text + ":" * (token.kind == "field")
        self._fail(f"{name} needs a word {side} it (to search for it, put it in quotes)", token)

    def _fail(self, problem: str, token: Token) -> NoReturn:
        raise malformed(problem, self._text, token.start)

    def _next(self) -> str | None:
        return self._tokens[self._at].kind if self._at < len(self._tokens) else None

    def _take(self, *kinds: str) -> Token | None:
        if self._next() not in kinds:
            return None
        self._at += 1
        return self._tokens[self._at - 1]

    def _take_nots(self) -> bool:
        odd = False
        while self._take("NOT"):
            odd = not odd
        return odd
