import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sourcefold.text.dates import feed_date, interval, parse_date

DAY = "2024-12-03"


@pytest.mark.parametrize("day", ["Tue, 03 Dec 2024 ", "2024-12-03 ", "2024-12-03T", "December 3, 2024 at "])
@pytest.mark.parametrize(
    ("clock", "utc"),
    [
        *((f"15:45 {zone}", "08:45") for zone in ("GMT+7", "+07", "+7", "UTC+07:00", "GMT +0700", "WIB")),
        ("15:45:00 GMT-3", "18:45"),
        ("15:45 GMT+5:30", "10:15"),
        ("15:45 +530", "10:15"),
        ("15:45:00 -0000", "15:45"),
        ("15:45:00.123 +0100 CET", "14:45"),
        ("15:45:00 GMT+0100 (Central European Standard Time)", "14:45"),
        ("15:45 JST", "06:45"),
        ("15:45 Europe/Brussels", "14:45"),
        ("15:45 ET", "20:45"),
        ("08:18 PM +0000", "20:18"),
        ("8:18 p.m. GMT", "20:18"),
        ("12:05am EST", "05:05"),
        ("20:18 PM Z", "20:18"),
        ("3pm PST", "23:00"),
        *((f"15:45 {zone}", None) for zone in ("IST", "BST", "XYZ", "+2500", "+0790", "Mars/Olympus", "")),
        ("15:45 GMT Daylight Time", None),
        ("15:45 EST+1", None),
        ("08:18 +0000 PM", None),
        ("25:61 GMT", None),
        ("下午 3:45 +0800", None),
        ("3:45 μ.μ. +0200", None),
    ],
)
def test_a_time_is_right_or_left_out(day, clock, utc):
    assert feed_date(day + clock, None) == (f"{DAY}T{utc}:00Z" if utc else DAY)


@pytest.mark.parametrize(
    "text",
    [
        *("3 Dez 2024", "Tue, 3 Dez 2024", "Di., 3. Dezember 2024", "mar., 03 déc. 2024", "mar, 3 dic 2024"),
        *("3 de diciembre de 2024", "3 grudnia 2024", "3 декабря 2024 г.", "3 Δεκεμβρίου 2024"),
        *("3 Aralık 2024 Salı", "2024. december 3.", "3 दिसंबर 2024", "٣ ديسمبر ٢٠٢٤", "3 tháng 12, 2024"),
        *(
            "周二, 03 12月 2024",
            "2024年12月3日",
            "2024년 12월 3일",
            "Tuesday, December 3rd, 2024",
            "Dec. 3, 2024",
        ),
        *("03-Dec-24", "03.12.2024", "2024. 12. 03.", "2024/12/3"),
    ],
)
def test_a_day_is_read_in_any_language(text):
    assert feed_date(text, None) == DAY
    assert feed_date(f"{text} 15:45:10 +0100", None) == f"{DAY}T14:45:10Z"


@pytest.mark.parametrize(
    ("text", "published"),
    [
        ("Tue Dec  3 15:45:00 EST 2024", f"{DAY}T20:45:00Z"),
        ("15:45 GMT, 3 December 2024", f"{DAY}T15:45:00Z"),
        ("3. Dezember 2024 um 09:45 Uhr MEZ", f"{DAY}T08:45:00Z"),
        ("Tue, 03 Dec 2024 15.45.00 +0200", f"{DAY}T13:45:00Z"),
        ("20241203T154500Z", f"{DAY}T15:45:00Z"),
        ("1733240700", f"{DAY}T15:45:00Z"),
        *((text, DAY) for text in ("20241203", "2024-12-03+07:00", "2024-12-03-05:00", "3 Dec 2024 GMT")),
        ("Dec. 2024", "2024-12"),
        ("13/12/2024", "2024-12-13"),
        *((f"Wed, {numbers}/2024", "2024-12-04") for numbers in ("04/12", "12/04")),
        ("Tue Dec 3 15:45:00 2024 EST", f"{DAY}T20:45:00Z"),
        *((text, None) for text in ("13/12/24", "2024-13-03 15:45 GMT", "31 Feb 24")),
        ("12/13/24", "2024-12-13"),
        ("27 Oct 2024 02:30 Europe/Berlin", "2024-10-27"),
        *((text, None) for text in ("03/12/2024", "03-12-24 15:45 GMT", "3 Dec", "Dec 3 15:45 GMT", "15:45")),
        *((text, None) for text in ("yesterday", "2 days ago", "31 Feb 2024", "2024-13-03", "3 Foo 2024")),
        *((text, None) for text in ("Mon, 01 Jan 0001 00:00:00 +0000", "3 ธันวาคม 2567", "1403/09/13")),
        *((text, None) for text in ("3-5 Dec 2024", "Nov-Dec 2024", "Spring 2024", "2024-10-067T00:00Z")),
    ],
)
def test_nothing_is_filled_in(text, published):
    assert feed_date(text, None) == published


def test_the_language_settles_a_name_with_two_meanings():
    days = [feed_date("3 listopada 2024", language) for language in ("pl-PL", "hr", "en", None)]
    assert days == ["2024-11-03", "2024-10-03", None, None]
    times = [feed_date("Tue, 03 Dec 2024 15:45:00 CST", language) for language in ("en-us", "zh-CN")]
    assert times == [f"{DAY}T21:45:00Z", DAY]


def test_a_service_gives_times_in_utc_unless_it_names_a_zone():
    assert parse_date("2024-12-03 15:45") == parse_date("Tue Dec 3 15:45:00 2024") == f"{DAY}T15:45:00Z"
    assert parse_date("Tue Dec 3 15:45:00 IST 2024") == parse_date("3 Dec 2024 15:45 (IST)") == DAY


PIECES = [
    *"0139:-+/.,T ()٣²月",
    "12",
    "2024",
    "9999",
    "0001",
    "Dec",
    "Dez",
    "15:45",
    "pm",
    "GMT",
    "Asia/Tokyo",
]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PIECES), max_size=12), st.sampled_from(["", " "]))
def test_any_text_gives_a_date_in_our_form_or_none(pieces, separator):
    if published := parse_date(separator.join(pieces)):
        assert parse_date(published) == published
        assert interval(published)[0] <= interval(published)[1]


def test_standard_dates_load_no_date_library():
    program = """
import sys
from sourcefold.text.dates import feed_date
assert feed_date("Tue, 03 Dec 2024 15:45:00 GMT", "en") == feed_date("2024-12-03T16:45:00+01:00", "en")
print({"dateparser", "dateutil"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


WRITTEN = {
    "Tue, 03 Dec 2024 15:45 GMT+7": f"{DAY}T08:45:00Z",
    "Wed, 04 Dec 2024 15:45 +07": "2024-12-04T08:45:00Z",
    "Tue, 03 Dec 2024 08:18 PM +0000": f"{DAY}T20:18:00Z",
    "3 Dez 2024": DAY,
    "Thu, 05 Dec 2024 15:45 IST": "2024-12-05",
    "03/04/2024": None,
}


@pytest.mark.parametrize("form", ["rss", "malformed", "json"])
def test_the_command_reads_dates_as_feeds_write_them(form, cli, server):
    entries = [(f"Otter {n}", f"https://a.example/{n}", text) for n, text in enumerate(WRITTEN)]
    if form == "json":
        items = [{"title": title, "url": url, "date_published": text} for title, url, text in entries]
        body = json.dumps({"items": items})
    else:
        item = "<item><title>{}</title><link>{}</link><pubDate>{}</pubDate></item>"
        title = "AT&T" if form == "malformed" else "Notes"
        listed = "".join(item.format(*entry) for entry in entries)
        body = f'<rss version="2.0"><channel><title>{title}</title>{listed}</channel></rss>'
    config = {"sources": {"feeds": {"urls": [server.route("/feed", body.encode())]}}}
    results = cli.report("otter", "--sources", "feeds", config=config)["results"]
    assert {work["url"]: work.get("published") for work in results} == {
        url: WRITTEN[text] for _, url, text in entries
    }
