"""Dates that follow no standard, such as `Di., 3. Dez. 2024 um 15:45 MEZ`.

dateutil reads the day and the time. It fills in whatever is missing or unclear, so each part is
identified first, and a day that can be read in two ways is refused.
"""

import re
import unicodedata
from contextlib import suppress
from datetime import date, datetime, time
from functools import lru_cache

from dateutil import parser

from sourcefold.text.cleaning import SIGNS
from sourcefold.text.months import ENGLISH, month_named
from sourcefold.text.patterns import regex
from sourcefold.text.zones import ZONE, zone_of

_LONGEST = 120
_CLOCK = regex(
    r"(?<![\d:+])(?<!-\d\d-\d\d-)(?:(?<=\d)T)?"
    r"(?P<clock>\d\d?(?::\d\d?(?::\d\d?)?|h\d\d|(?<=\d{4} \d\d)\.\d\d(?:\.\d\d)?(?![.\d]))"
    r"|\d\d?(?:\.\d\d)?(?= ?[ap]\.? ?m\b))(?:[.,]\d+)?(?!\d)"
    rf"(?: ?(?P<half>[ap])\.? ?m\b\.?| ?(?:uhr|h|hr?s)\b\.?)?(?:,? ?{ZONE})?",
    re.I,
)
_ZONE_AT_THE_END = regex(rf"(?<=\d)(?: |(?=[Z+])|(?=-\d\d:)){ZONE}$", re.I)
_UNKNOWN_ZONE = regex(r"^ [A-Z]{2,5}(?= \d{4}$)")
_REMARK = regex(r"\([^()]*\)")
_WORD = rf"(?:[^\W\d_]|[{SIGNS}])+"
_WORD_BEFORE = regex(rf"({_WORD})[. ]*$")
# Any other word beside a time may be its zone, or say that it is in the afternoon.
_FILLERS = frozenset(
    "a à alle às at de del der el em klo kl las le o of om on ore saat the um "  # noqa: SIM905
    "в г года о р року 年 日 년 일".split()
)
_ORDINAL = regex(r"(?<=\d)(?:st|nd|rd|th|er|o)\b", re.I)
_NUMBERED_MONTH = regex(r"(?<!\d)(1[0-2]|0?[1-9]) ?[月월]|(?:tháng|thg) ?(1[0-2]|0?[1-9])(?!\d)", re.I)
_ONLY_NUMBERS = regex(r"\D*(\d{1,4})([-/. ]) ?(\d\d?)\2 ?(\d{1,4})\D*")
_ENGLISH = parser.parserinfo()


def read(text: str, language: str) -> datetime | tuple[int, ...] | None:
    """The moment if all of it is understood, else the year, month and perhaps day, else None."""
    if len(text := " ".join(text.split())) > _LONGEST:
        return None
    text = unicodedata.normalize("NFKC", text)
    clock = _CLOCK.search(text)
    if not clock:
        return _day(_ZONE_AT_THE_END.sub("", text), language)
    before, after = text[: clock.start()], text[clock.end() :]
    zone = clock if any(clock.group("sign", "place", "name")) else None
    if day := _day(before, language):
        understood = not any(map(str.isalnum, _REMARK.sub("", after) if zone else after))
    else:  # As in `15:45, 3 Dec 2024` and `Dec 3 15:45:00 2024 EST`.
        if not zone and (zone := _ZONE_AT_THE_END.search(after)):
            after = after[: zone.start()]
        day = _day(f"{before} {_UNKNOWN_ZONE.sub('', after)}", language)
        understood = all(map(_is_harmless, re.findall(rf"{_WORD}|\+", after)))
    if day and len(day) == 3 and understood and (moment := _moment(date(*day), clock, zone, language)):
        word = _WORD_BEFORE.search(before)
        if not word or _is_harmless(word[1]) or clock["half"] or moment.hour > 12:
            return moment
    return day


def _is_harmless(word: str) -> bool:
    known = _ENGLISH.weekday(word) is not None or _ENGLISH.month(word) is not None
    return known or word.lower() in _FILLERS


def _moment(day: date, clock: re.Match[str], zone: re.Match[str] | None, language: str) -> datetime | None:
    """Without a zone if none is written; None if one is, but does not fix the instant."""
    if (time_of_day := _time(clock["clock"], (clock["half"] or "").lower())) is None:
        return None
    moment = datetime.combine(day, time_of_day, zone_of(zone, language) if zone else None)
    # An hour comes twice, or not at all, when a place changes its clocks.
    if zone and (not moment.tzinfo or moment.utcoffset() != moment.replace(fold=1).utcoffset()):
        return None
    return moment


def _time(clock: str, half: str) -> time | None:
    clock = re.sub("[.hH]", ":", clock)
    if half == "p" and int(clock.partition(":")[0]) > 12:
        half = ""
    with suppress(ValueError):
        moment: datetime = parser.parse(f"{clock} {half and half + 'm'}")
        return moment.time()
    return None


@lru_cache(maxsize=1024)
def _day(text: str, language: str) -> tuple[int, ...] | None:
    text = _ORDINAL.sub("", _REMARK.sub(" ", text))
    text = _NUMBERED_MONTH.sub(lambda month: f" {ENGLISH[int(month[1] or month[2]) - 1]} ", text)
    if numbers := _ONLY_NUMBERS.fullmatch(text):
        days = _readings(*numbers.groups())
        if len(days) > 1:
            days = {day for day in days if date(*day).weekday() == _ENGLISH.weekday(text.strip()[:3])}
        return days.pop() if len(days) == 1 else None
    numerals = re.findall(r"\d+", text)
    years = [each for each in numerals if len(each) == 4] or numerals[1:]
    if len(years) != 1 or len(numerals) > 2 or not (month := _month(text, language)):
        return None
    numerals.remove(years[0])
    return _parsed(years[0], month, *numerals)


def _readings(first: str, separator: str, second: str, third: str) -> set[tuple[int, ...]]:
    """The days that three numbers may stand for. No country puts the month first between dots."""
    orders = [(first, second, third), (third, second, first)] + [(third, first, second)] * (separator != ".")
    named = [(year, ENGLISH[int(month) - 1], day) for year, month, day in orders if 1 <= int(month) <= 12]
    return {day for parts in named if (day := _parsed(*parts))}


def _month(text: str, language: str) -> str | None:
    """The name between the numbers, else the one before them: in `mar, 3 dic 2024`, `mar` is a Tuesday."""
    before, *later = (
        [word for word in re.findall(_WORD, part) if word.lower() not in _FILLERS]
        for part in re.split(r"\d+", text)
    )
    if len(later) == 1:  # A month and a year, with nothing that may be a range or a season.
        return month_named(" ".join(before + later[0]), language) if before or later[0] else None
    names = [" ".join(later[0]), *later[0][:1]] if later[0] else before[-1:]
    return next(filter(None, (month_named(name, language) for name in names)), None)


def _parsed(year: str, month: str, day: str = "") -> tuple[int, ...] | None:
    if len(year) in (2, 4) and len(day) <= 2:
        with suppress(ValueError):
            read = parser.parse(f"{day or 1} {month} {year}", dayfirst=True)
            # dateutil swaps the numbers where that makes a date of them.
            if read.day == int(day or 1) and read.year % 10 ** len(year) == int(year):
                return (read.year, read.month, read.day) if day else (read.year, read.month)
    return None
