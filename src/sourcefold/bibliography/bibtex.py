"""BibTeX and biblatex files."""

import logging
import re
from collections.abc import Iterator, Sequence
from typing import Any

from sourcefold.bibliography.file_format import (
    DETAIL,
    KEY,
    Fields,
    FileFormat,
    FileProblem,
    OnProblem,
    Record,
    Writable,
    distinct,
    notes_retraction,
    slots,
)
from sourcefold.bibliography.meaning import as_work
from sourcefold.bibliography.people import organisation, read_name
from sourcefold.bibliography.values import PEOPLE, genre_named
from sourcefold.formats.citations import bibtex, tex
from sourcefold.formats.citations.genres import genre_of
from sourcefold.model import Author
from sourcefold.text.cleaning import tidy
from sourcefold.text.names import SUFFIX

_TYPE, _KEY = "@type", "@key"
_SLOTS = slots(
    type=_TYPE,
    title="title",
    authors="author",
    editors="editor",
    year="year",
    published="date earlyaccessdate",
    venue="journal journaltitle booktitle",
    volume="volume",
    issue="number issue",
    pages="pages",
    doi="doi",
    pmid="pmid pubmed_id pubmed-id",
    pmcid="pmcid",
    arxiv="arxivid eprint",
    url="url",
    abstract="abstract",
    publisher="publisher",
    series="series",
    open_access_url="pdf",
    isbn="isbn",
    edition="edition",
    detail="address archiveprefix chapter crossref day eprinttype howpublished "
    "institution issn langid language location month organization primaryclass school "
    "shorttitle type urldate",
)
# Whoever issued a thesis or a report has a field of its own, which comes before `publisher`.
_ISSUED_BY_A_BODY = slots(publisher="school institution")
_ISSUED_BY_A_BODY |= {name: slot for name, slot in _SLOTS.items() if name not in _ISSUED_BY_A_BODY}
_SEPARATORS = {"keywords": ", ", "ids": ", ", "groups": ", ", "mendeley-tags": ", ", "file": ";"}
_VALUE_TOKEN = re.compile(r'\\.|[{}"#]', re.S)
_AND = re.compile(r"[{}]|\s+and\s+", re.I)
_COMMA = re.compile(r"[{}]|(?<!\\),")
_SPACE = re.compile(r"[{}]|(?<!\\)[\s~]+")
_NAME_PART = re.compile(r"\s*(family|given|prefix|suffix)\s*=(.*)", re.S)
_FIELD_OUTSIDE_ENTRY = re.compile(r"^[^%\n]*?\b(?:title|author)\s*=", re.I | re.M)
_UNMARKED_LINE = re.compile(r"^(?=[ \t]*[^%\s])", re.M)
_MISSING_COMMA = re.compile(r"""[}"\d]\s+[\w-]+\s*=""")
_NOT_IN_NAME = re.compile(r"[^\w:./+-]+")
# A link is read verbatim, and an escape would become part of its address.
_LINK = re.compile(r"https?://[^\s\\{}^]+")
_TEX_IN_LINK = re.compile(r"[{}]|\\(?=[_%&#~])")
_NOT_IN_KEY = re.compile(r"\s+")
# Scopus and EndNote can leave the key out, and its comma with it.
_NO_KEY = re.compile(r"^(@(?!string)\w+\s*\{)(?=\s*[\w-]+\s*=\s*[{\"])", re.I | re.M)


class BibTeX(Writable):
    """Values are kept as written, with their braces. Macros are expanded, as files may disagree on them."""

    name = "bibtex"
    key_field, needs_keys = _KEY, True
    signature = re.compile(r"^[ \t]*@\w+[ \t]*[{(]", re.M)

    def __init__(self) -> None:
        self._other_blocks: list[str] = []
        self._macros: dict[str, str] = {}

    def read(self, text: str, path: str, on_problem: OnProblem) -> Iterator[tuple[str, Fields]]:
        from bibtexparser import model
        from bibtexparser.splitter import Splitter

        logging.getLogger("bibtexparser").setLevel(logging.ERROR)
        for block in Splitter(_NO_KEY.sub(r"\1,", text)).split().blocks:
            # Repeated keys and fields are no reason to lose an entry.
            while usable := getattr(block, "ignore_error_block", None):
                block = usable
            place, raw = f"{path}:{(block.start_line or 0) + 1}", block.raw or ""
            if isinstance(block, model.Entry):
                fields = {_TYPE: block.entry_type, _KEY: _NOT_IN_KEY.sub("", block.key)}
                for field in block.fields:
                    if (value := self._expanded(field.value)) is None:
                        on_problem(
                            FileProblem(
                                place, f"a comma is missing after the field {field.key}", left_out=True
                            )
                        )
                        break
                    *above, name = field.key.split("\n")
                    if any(line.strip()[:1] not in "%" for line in above):
                        on_problem(
                            FileProblem(place, "a line of the entry is not a field, and is not copied")
                        )
                    # A field that was commented out stays, under the prefix that Emacs and JabRef use.
                    name = _NOT_IN_NAME.sub("-", re.sub(r"^%+\s*", "opt", name.strip().lower()))
                    self.combine(fields, name, [fields[name], value] if name in fields else [value])
                else:
                    yield place, fields
            elif isinstance(block, model.ParsingFailedBlock):
                on_problem(
                    FileProblem(place, "the entry's braces, quotes or commas do not pair up", left_out=True)
                )
            elif isinstance(block, model.ImplicitComment) and _FIELD_OUTSIDE_ENTRY.search(raw):
                on_problem(
                    FileProblem(place, "these fields are outside any entry; is an @ missing?", left_out=True)
                )
            elif isinstance(block, model.ImplicitComment):
                if raw.strip(", \n"):
                    self._other_blocks.append(_UNMARKED_LINE.sub("% ", raw))
            else:
                if isinstance(block, model.String):
                    self._macros[block.key.lower()] = self._expanded(block.value) or ""
                self._other_blocks.append(raw)

    def _expanded(self, value: str) -> str | None:
        """`value` with its macros replaced, or None if it has run on into the next field."""
        if value.count("{") == 1 and value[0] == "{" and value[-1] == "}":
            return value
        pieces, depth, quoted, start = [], 0, False, 0
        for token in _VALUE_TOKEN.finditer(value):
            depth += (token[0] == "{") - (token[0] == "}")
            quoted ^= token[0] == '"' and not depth
            if not depth and not quoted:
                if token[0] == "#":
                    pieces.append(value[start : token.start()].strip())
                    start = token.end()
                elif _MISSING_COMMA.match(value, token.start()):
                    return None
        pieces.append(value[start:].strip())
        if any(piece[:1] not in '{"' and "=" in piece for piece in pieces):
            return None
        pieces = [self._macros.get(piece.lower(), piece) for piece in pieces]
        if len(pieces) > 1 and all(piece[:1] in '{"' for piece in pieces):
            joined = "".join(map(_inner, pieces))
            # Macros that each repeat the one before would otherwise fill the memory.
            return f"{{{joined}}}" if len(joined) < 100_000 else value
        return " # ".join(pieces) or "{}"

    def slot(self, name: str, fields: Fields) -> str | None:
        # The path of a local PDF is one of the user's own fields.
        return None if name == "pdf" and "://" not in fields[name] else _slots_of(fields).get(name)

    def meanings(self, fields: Fields) -> Iterator[tuple[str, str, Any]]:
        for name, slot in _slots_of(fields).items():
            if name not in fields or slot == DETAIL:
                continue
            value = _inner(fields[name])
            if slot in PEOPLE:
                yield slot, name, [_author(each) for each in _split(value, _AND) if each != "others"]
            elif slot in ("doi", "url", "open_access_url"):
                yield slot, name, _TEX_IN_LINK.sub("", value)
            elif (
                name != "eprint"
                or "arxiv" in f"{fields.get('archiveprefix')}{fields.get('eprinttype')}".lower()
            ):
                yield slot, name, tex.printed(value.replace("--", "-") if slot == "pages" else value)
        if "doi" not in fields:
            yield "named_ids", "", _TEX_IN_LINK.sub("", f"{fields.get('url', '')}\n{fields.get('note', '')}")
        if notes_retraction(fields.get("note", "")):
            yield "retracted", "", "true"

    def labelled(self, name: str, value: Any) -> tuple[str, str]:
        if name == _KEY:
            return KEY, value
        if name == "keywords" and ";" not in value:
            value = re.sub(r",\s*", "; ", value)
        # A file's path is not TeX, whatever backslashes it has.
        return name.lstrip("@"), _inner(value) if name in ("file", "pdf", "eprint") else tidy(
            tex.printed(_inner(value))
        )

    def render(self, record: Record) -> Fields:
        work = as_work(record)
        return {_TYPE: genre_of(work).bibtex, **dict(bibtex.fields(work))}

    def add(self, fields: Fields, label: str, text: str) -> None:
        # A bare number is EndNote's record number, which nobody cites by.
        if label == KEY and not text.isdigit():
            fields[_KEY] = _NOT_IN_NAME.sub("", text)
            return
        name = re.sub(r"[^a-z0-9]+", "_", label.lower()).strip("_")
        # A column from another format must not become a field that BibTeX acts on.
        if (
            not name[:1].isalpha()
            or name in ("crossref", "ids", "month", "type")
            or _SLOTS.get(name, DETAIL) != DETAIL
        ):
            name, text = "annote", f"{label}: {text}"
        if name == "keywords":
            text = text.replace("; ", ", ")
        text = tidy(text)
        is_typeset = name in ("note", "annote", "keywords") or name in _SLOTS
        value = f"{{{text if _LINK.fullmatch(text) and not is_typeset else tex.escape(text)}}}"
        self.combine(fields, name, [fields[name], value] if name in fields else [value])

    def combine(self, fields: Fields, name: str, values: list[Any]) -> None:
        if name == _KEY:
            fields[name], *others = distinct([key for key in values if key]) or [""]
            if others:
                self.combine(fields, "ids", [f"{{{', '.join(others)}}}"])
            return
        if name == "ids" and name in fields:
            values = [fields[name], *values]
        if len(values) == 1 or len(values := distinct(values)) == 1:
            fields[name] = values[0]
            return
        separator = _SEPARATORS.get(name, "; ")
        texts = [_inner(value) for value in values]
        if name in _SEPARATORS and not any("{" in text for text in texts):
            texts = [item.strip() for text in texts for item in text.split(separator.strip())]
        fields[name] = f"{{{separator.join(filter(None, distinct(texts)))}}}"

    def write(self, merged: Sequence[Fields], inputs: Sequence[FileFormat]) -> str:
        keys = [fields[_KEY] for fields in merged]
        taken = {key.lower() for key in keys}
        aliases = [re.findall(r"[^\s,{}\"]+", fields.get("ids", "")) for fields in merged]
        renamed = {
            alias: key
            for key, its in zip(keys, aliases, strict=True)
            for alias in its
            if alias.lower() not in taken
        }
        blocks = distinct(
            [f"{raw}\n" for each in inputs if isinstance(each, BibTeX) for raw in each._other_blocks]
        )
        for key, fields in zip(keys, merged, strict=True):
            values = {name: value for name, value in fields.items() if name not in (_TYPE, _KEY)}
            if parent := renamed.get(_inner(values.get("crossref", ""))):
                values["crossref"] = f"{{{parent}}}"
            blocks.append(bibtex.entry(fields[_TYPE], key, values.items()))
        return "\n".join(blocks)


def _inner(value: str) -> str:
    return value[1:-1] if value[:1] + value[-1:] in ("{}", '""') else value


def _slots_of(fields: Fields) -> dict[str, str]:
    return _ISSUED_BY_A_BODY if genre_named(fields.get(_TYPE, "")) in ("thesis", "report") else _SLOTS


def _author(name: str) -> Author:
    """Braces and commas mark a name's parts. Without them it is one string, whose parts are guessed later."""
    parts, words = _split(name, _COMMA), _split(name, _SPACE)
    if named := {found[1]: found[2] for part in parts if (found := _NAME_PART.match(part))}:
        family, given, suffix = (
            f"{named.get('prefix', '')} {named.get('family', '')}",
            named.get("given", ""),
            named.get("suffix", ""),
        )
    elif len(parts) == 1 and name.endswith("}") and words[-1].startswith("{") and words[-1][1] != "\\":
        if len(words) == 1:
            return organisation(tex.printed(name))
        start = next((at for at, word in enumerate(words) if word[0].islower()), len(words) - 1)
        family, given, suffix = " ".join(words[start:]), " ".join(words[:start]), ""
    elif (
        len(parts) == 3
        and not re.fullmatch(SUFFIX, parts[2])
        and " " not in parts[1]
        and re.search("[a-zI]", parts[1])
    ):
        family, suffix, given = parts
    elif len(parts) == 2 and parts[0].startswith("{") and parts[0][1:2] != "\\":
        family, given, suffix = *parts, ""
    else:
        return read_name(tex.printed(name))
    return Author.person(*(tidy(tex.printed(part)) for part in (family, given, suffix)))


def _split(text: str, separator: re.Pattern[str]) -> list[str]:
    """The pieces between the separators that are outside braces."""
    parts, depth, start = [], 0, 0
    for token in separator.finditer(text):
        depth += (token[0] == "{") - (token[0] == "}")
        if not depth and token[0] != "}":
            parts.append(text[start : token.start()])
            start = token.end()
    return [part for part in map(str.strip, [*parts, text[start:]]) if part]
