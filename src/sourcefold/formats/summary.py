"""A report's closing lines."""

from sourcefold.evidence.explaining import not_needed, remarks, totals, verdict, why_no_results
from sourcefold.formats.wording import counted, troubles
from sourcefold.report import Report


def headline(report: Report) -> str:
    status, outcomes = report.status, report.outcomes
    if status in ("empty", "failed"):
        return f"{verdict(status, outcomes)} {why_no_results(report.query, status, outcomes)}".strip()
    giving = ", ".join(outcome.source for outcome in outcomes if outcome.count)
    return f"{counted(len(report.results), 'result')} from {giving}."


def notes(report: Report) -> list[str]:
    """How many matches the services have beyond the list, then the search's and each source's remarks."""
    beyond = totals(report.query, report.results, report.outcomes)
    return ([beyond] if beyond else []) + (report.notes or []) + remarks(report.status, report.outcomes)


def caveats(report: Report) -> list[str]:
    """What a reader should know before trusting the list: notes, then failures."""
    unneeded = not_needed(report.status, report.outcomes)
    lines = notes(report) + troubles(outcome for outcome in report.outcomes if outcome not in unneeded)
    names = ", ".join(f"{each.source} ({each.error.kind})" for each in unneeded if each.error)
    return lines + ([f"Enough was found without {names}; --format json has the details."] if names else [])
