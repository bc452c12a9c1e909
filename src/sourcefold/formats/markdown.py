"""Results as Markdown, in which a result's text stays text."""

import re

from sourcefold.formats.summary import caveats, headline
from sourcefold.formats.wording import byline
from sourcefold.model import Work
from sourcefold.report import Report
from sourcefold.text.cleaning import tidy
from sourcefold.text.markdown import plain_text

_SYNTAX = re.compile(r"[\\`*_\[\]<>|~$]|&(?=#?\w+;)|^[#+=-]|(?<=^\d)[.)]|(?<=^\d\d)[.)]|(?<=^\d{4})[.)]")
_ENDS_A_LINK = str.maketrans({"(": "%28", ")": "%29", "\\": "%5C"})


def escape(text: str) -> str:
    return _SYNTAX.sub(lambda found: "\\" + found[0], tidy(text))


def to_markdown(report: Report) -> str:
    blocks = [f"# {escape(report.query.text) or 'Newest'}"]
    blocks += [
        f"> **Answer from {escape(answer.source)}:** {escape(answer.text)}" for answer in report.answers
    ]
    blocks += [work_markdown(work, f"{number}.") for number, work in enumerate(report.results, 1)]
    blocks.append(escape(headline(report)))
    if lines := caveats(report):
        blocks.append("\n".join(f"- {escape(line)}" for line in lines))
    return "\n\n".join(blocks) + "\n"


def work_markdown(work: Work, marker: str) -> str:
    title = f"[{escape(work.title)}]({work.url.translate(_ENDS_A_LINK)})" if work.url else escape(work.title)
    lines = [
        f"{marker} {'**RETRACTED** ' if work.retracted else ''}**{title}**",
        escape(" · ".join(byline(work))),
    ]
    if body := plain_text(work.text or "") or work.snippet:
        lines.append(escape(body))
    return ("  \n" + " " * (len(marker) + 1)).join(lines)
