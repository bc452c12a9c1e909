"""The names of the months in some 200 languages, from dateparser's data.

dateparser's own parsing tries one language after another. It takes a second to give up on a word, fails on
`Tue, 3 Dez 2024`, and reads `listopad` as October or November by what it was asked before.
"""

from collections import defaultdict
from functools import cache

from sourcefold.text.cleaning import words

ENGLISH = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_IN_ENGLISH = {form: name for name in ENGLISH for form in (name, name[:3])} | {"sept": "september"}
# dateparser lists the languages by their use on the web. The others share many abbreviations by chance.
_WIDELY_USED = 50


def month_named(name: str, language: str) -> str | None:
    """The month's English name. None if `name` is no month's, or is another's in another language."""
    key = " ".join(words(name))
    if key in _IN_ENGLISH:
        return _IN_ENGLISH[key]
    meanings = _meanings().get(key, [])
    months = (
        {month for month, code, _ in meanings if code == language}
        or {month for month, _, rank in meanings if rank < _WIDELY_USED}
        or {month for month, _, _ in meanings if len(key) > 3}
    )
    return months.pop() if len(months) == 1 else None


@cache
def _meanings() -> dict[str, list[tuple[str, str, int]]]:
    """For each name, the month that it means in each language, and that language's code and rank."""
    from dateparser.languages.loader import LocaleDataLoader

    meanings = defaultdict(list)
    for rank, locale in enumerate(LocaleDataLoader().get_locales()):
        for month in ENGLISH:
            for name in locale.info.get(month, ()):
                meanings[" ".join(words(name))].append((month, locale.shortname.partition("-")[0], rank))
    return dict(meanings)
