"""Time zones as they are written after a time of day.

The date libraries are not asked: dateutil inverts `GMT+7`, and dateparser picks one meaning of `IST`.
"""

import re
from datetime import timedelta, timezone, tzinfo

# Only names with one meaning in use, and those that RFC 822 defines. So no AST, BST, GST or IST.
_NAMES_BY_HOURS = {
    -10: "HST",
    -9: "AKST",
    -8: "PST AKDT",
    -7: "MST PDT",
    -6: "CST MDT",
    -5: "EST CDT",
    -4: "EDT",
    -3: "ADT ART BRT",
    0: "GMT UT UTC Z WET",
    1: "CET MET MEZ WAT WEST",
    2: "CEST MEST MESZ EET CAT SAST",
    3: "EEST EAT MSK TRT",
    5: "PKT",
    7: "ICT WIB",
    8: "AWST HKT MYT PHT SGT WITA",
    9: "JST KST WIT",
    9.5: "ACST",
    10: "AEST",
    10.5: "ACDT",
    11: "AEDT",
    12: "NZST",
    13: "NZDT",
}
_HOURS = {name: hours for hours, names in _NAMES_BY_HOURS.items() for name in names.split()}
_PLACES = {"ET": "America/New_York", "CT": "America/Chicago", "PT": "America/Los_Angeles"}

ZONE = (
    r"(?:(?:GMT|UTC?|Z|(?-i:[A-Z]{3,4})(?= ?[-+]\d\d:?\d\d))?"
    r" ?(?P<sign>[-+−])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?(?![-./:]?\d)"
    r"(?: ?(?-i:[A-Z]{1,5})\b(?<![AP]M))?"
    r"|(?P<place>[a-z]+(?:/[a-z][a-z\d_+-]*){1,2})"
    rf"|(?P<name>{'|'.join((*_HOURS, *_PLACES))})\b(?! ?[-+−] ?\d))"
)
"""A pattern, to be compiled with `re.I`. A zone's name beside a full offset is ignored."""


def zone_of(found: re.Match[str], language: str) -> tzinfo | None:
    """The zone that `ZONE` matched, or None if it is unknown or impossible."""
    if found["sign"]:
        hours, minutes = int(found["hours"]), int(found["minutes"] or 0)
        offset = timedelta(hours=hours, minutes=minutes)
        return timezone(offset if found["sign"] == "+" else -offset) if hours <= 14 and minutes < 60 else None
    name = (found["name"] or "").upper()
    if name == "CST" and language == "zh":  # It may be China's time or, by RFC 822, US Central.
        return None
    return (
        timezone(timedelta(hours=_HOURS[name])) if name in _HOURS else _place(found["place"] or _PLACES[name])
    )


def _place(name: str) -> tzinfo | None:
    from zoneinfo import ZoneInfo

    try:
        return ZoneInfo(name)
    except KeyError, ValueError, OSError:
        return None
