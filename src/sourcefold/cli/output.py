"""Where a command's result goes, and in which format. Both are checked before any work is done."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import click

from sourcefold.cli.common import emit, format_option, warn
from sourcefold.formats.suffixes import SUFFIXES

# JSON goes out on one line, and text is readable as Markdown.
_NEAREST = {"jsonl": "json", "markdown": "text"}


class Output(NamedTuple):
    file: Path | None
    format: str
    stdout: TextIO
    """Taken early: while a client is open, `sys.stdout` is standard error."""

    def write(self, data: bytes, *, is_failure: bool) -> None:
        """A run that failed has nothing to put in the place of an earlier result."""
        if not self.file:
            emit(data, self.stdout)
        elif is_failure and self.file.is_file():
            warn(f"{self.file} is left as it was.")
        else:
            from sourcefold.formats.spreadsheet import marked_as_utf8

            write_file(self.file, marked_as_utf8(data) if self.format == "csv" else data)


def output_options[F: Callable[..., Any]](*formats: str, help: str = "") -> Callable[[F], F]:
    """The command gets `output` and `format_name`, for `chosen_output`."""
    default = "[default: by the suffix of --output, or text]"
    named = format_option(*formats, default=None, help=f"{help}  {default}".strip())
    return lambda command: output_option(named(command))


def output_option[F: Callable[..., Any]](command: F) -> F:
    help = "Write to this file, whole or not at all."
    return click.option("--output", "-o", metavar="FILE", help=help)(command)


def chosen_output(
    written: str | None, named: str | None, formats: Sequence[str], inputs: Iterable[str | None] = ()
) -> Output:
    """The format that is named, or else that of the file's suffix. It may not replace one of `inputs`."""
    suffix = Path(written or "").suffix.lower()
    if not (chosen := named or format_of_suffix(suffix, formats)):
        endings = ", ".join(each for each in (".txt", *SUFFIXES) if format_of_suffix(each, formats))
        raise click.UsageError(f"cannot write a {suffix} file; use --format, or one of {endings}")
    [file] = output_files(inputs, output=written)
    return Output(file, chosen, sys.stdout)


def format_of_suffix(suffix: str, formats: Sequence[str]) -> str | None:
    name = "text" if suffix in ("", ".txt") else SUFFIXES.get(suffix, "")
    return next((each for each in (name, _NEAREST.get(name)) if each in formats), None)


def output_files(inputs: Iterable[str | None], **written: str | None) -> list[Path | None]:
    """The file that each option names. It is None if there is none, or for `--output -`."""
    from sourcefold.config.folders import user_path

    files: dict[str, Path | None] = {}
    for name, each in written.items():
        if each == "" or (each == "-" and name != "output"):
            raise click.UsageError(f"--{name} needs the name of a file")
        files[f"--{name}"] = None if each is None or each == "-" else user_path(each)
    if any(files.values()):
        from sourcefold.config import find

        config = find(click.get_current_context().params.get("config"))
        named = {option: file for option, file in files.items() if file}
        _check_names(named, [Path(each) for each in (*inputs, config) if each])
        for file in named.values():
            _check_writable(file)
    return list(files.values())


def write_file(file: Path, data: bytes, *, private: bool = False) -> None:
    from sourcefold.model import UsageError
    from sourcefold.store.files import save

    try:
        save(file, data, private=private)
    except UsageError as error:
        raise click.ClickException(str(error)) from None


def _check_names(files: Mapping[str, Path], inputs: Sequence[Path]) -> None:
    """`files` are by the option that names them."""
    for option, file in files.items():
        if any(_are_one_file(file, each) for each in inputs):
            raise click.UsageError(f"{option} {file} is one of the input files; choose another name")
        if not file.parent.is_dir():
            raise click.UsageError(f"cannot write {file}: there is no folder {file.parent}")
        if file.suffix.lower() in (".xls", ".xlsx", ".gz"):
            endings = {"--review": ".csv", "--account": ".md or .json"}.get(option, ".csv, .ris or .bib")
            raise click.UsageError(f"cannot write a {file.suffix} file; end the name with {endings}")
    for (option, file), (other, its_file) in combinations(files.items(), 2):
        if _are_one_file(file, its_file):
            raise click.UsageError(f"{option} and {other} are the same file; give each its own")


def _are_one_file(a: Path, b: Path) -> bool:
    return a.samefile(b) if a.exists() and b.exists() else a.resolve() == b.resolve()


def _check_writable(file: Path) -> None:
    from sourcefold.store.files import draft_in

    if file.is_dir():
        raise click.UsageError(f"cannot write {file}: it is a folder")
    # Renaming a draft would replace even a file that its owner has protected.
    if file.exists() and not os.access(file, os.W_OK):
        raise click.ClickException(f"cannot write {file}: it is read-only")
    if file.is_file() or not file.exists():
        try:
            with draft_in(file.resolve().parent) as draft:
                draft.touch()
        except OSError as error:
            raise click.ClickException(f"cannot write {file}: {error.strerror}") from None
