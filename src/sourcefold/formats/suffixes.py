"""The format that the ending of a file's name stands for."""

SUFFIXES = {
    ".bib": "bibtex",
    ".ris": "ris",
    ".csl": "csl",
    ".csv": "csv",
    ".tsv": "tsv",
    ".json": "json",
    ".jsonl": "jsonl",
    ".md": "markdown",
    ".atom": "atom",
    ".xml": "atom",
    ".html": "html",
    ".htm": "html",
}
