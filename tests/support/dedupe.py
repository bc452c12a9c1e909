"""Running `sourcefold dedupe` in this process, and reading what it writes."""

import csv
import io
import json

from click.testing import CliRunner

from sourcefold.cli.dedupe import command


def dedupe(*arguments, **options):
    return CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False, **options)


def rows(text, delimiter=","):
    return list(csv.DictReader(io.StringIO(text), delimiter=delimiter))


def lines(text):
    return [json.loads(line) for line in text.splitlines()]
