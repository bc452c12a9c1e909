"""A query's tree in a service's own Boolean language."""

from collections.abc import Callable, Mapping

from msgspec import Struct
from msgspec.structs import replace

from sourcefold.model import Terms
from sourcefold.model.query_tree import EVERYTHING, AnyOf, Field, Node, Term, all_of, any_of
from sourcefold.query.widening import Split, Wider, split
from sourcefold.text.cleaning import words
from sourcefold.text.patterns import regex

_OPERATORS = frozenset({"AND", "OR", "NOT", "ANDNOT", "TO"})
_WORD = regex(r"[^\W_]+")


def quoted(term: Term) -> str:
    """A plain word as it is, and anything that a service might read as syntax in quotes."""
    text = " ".join(term.text.replace('"', " ").replace("\\", " ").split())
    star = "*" * term.prefix
    if text.isalnum() and (term.prefix or not (term.phrase or text in _OPERATORS)):
        return text + star
    return f'"{text}{star}"'


class Syntax(Struct, frozen=True, kw_only=True):
    """What a service's query language can say, and how it is written."""

    term: Callable[[Term], str] = quoted
    all_of: str = " AND "
    any_of: str = " OR "
    without: str = " NOT "
    group: str = "({})"
    """`{}` for a service that has no brackets, and whose OR binds tighter than AND."""
    excludes_once: bool = False
    """Several exclusions must be written as one group."""
    fields: Mapping[Field, str] = {}
    """How a term is confined to each field that the service has, such as `ti:{}`."""
    any_field: str = "{}"
    shortest_stem: int | None = 1
    """The characters that must stand before a star. None if the service cannot truncate."""
    truncates_phrases: bool = True
    stop_words: frozenset[str] = frozenset()
    """Words that the service cannot search for."""
    wider: Wider = lambda term: None
    """For any other term that the service cannot take as it is: a query that finds at least as much."""

    def compile(self, terms: Terms) -> str:
        """The query, or a wider one where the service cannot express it."""
        return terms.text if terms.native else self.write(self.split(terms.tree).sent)

    def split(self, tree: Node) -> Split:
        """What the service can take of `tree`, and what is left to check in its hits."""
        return split(tree, self._wider, nests=self.group != "{}")

    def write(self, node: Node) -> str:
        """Every inner group gets brackets, since services differ in which operator binds tighter."""
        if isinstance(node, Term):
            place = self.fields.get(node.field) if node.field else None
            return (place or self.any_field).format(self.term(node))
        if isinstance(node, AnyOf):
            return self.any_of.join(map(self._operand, node.parts))
        if not node.without:
            return self.all_of.join(map(self._operand, node.parts))
        without = (any_of(node.without),) if self.excludes_once else node.without
        wanted = self._operand(all_of(node.parts)) if node.parts else ""
        return (wanted + "".join(self.without + self._operand(part) for part in without)).lstrip()

    def _operand(self, node: Node) -> str:
        return self.write(node) if isinstance(node, Term) else self.group.format(self.write(node))

    def _wider(self, term: Term) -> Node | None:
        if term.verbatim:
            return None
        usual = self._usually_wider(term)
        return self.wider(term) if usual is None else usual

    def _usually_wider(self, term: Term) -> Node | None:
        if term.field and term.field not in self.fields:
            # A search without a field covers the title and the abstract, but perhaps not the rest.
            in_text = term.field in ("title", "abstract")
            return self.split(replace(term, field=None)).sent if in_text else EVERYTHING
        if term.prefix:
            return self._wider_than_truncated(term)
        if term.field in ("author", "venue") or not (folded := words(term.text)):
            return None
        if self.stop_words.issuperset(folded):
            return EVERYTHING
        # In a phrase, any word may take a stop word's place. The star of `A*` is lost too.
        return term if self.stop_words.intersection(folded) or "* " in f"{term.text} " else None

    def _wider_than_truncated(self, term: Term) -> Node | None:
        *start, stem = _WORD.findall(term.text) or [""]
        if self.shortest_stem and len(stem) >= self.shortest_stem and (self.truncates_phrases or not start):
            return None
        if not start:
            return EVERYTHING
        parts = [Term(word, field=term.field) for word in start] + [Term(stem, False, True, term.field)]
        return self.split(all_of(parts)).sent
