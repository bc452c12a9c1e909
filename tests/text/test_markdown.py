import pytest

from sourcefold.text.markdown import blocks, plain_text, without_links

PAGE = """<!-- page 1: iv -->
# The [tides](https://a.example/t)

**Spring** tides are *high*; see [`f(x)`](https://a.example/F_(x) "A title") and ![a chart](https://a.example/c.png).

- One \\[1\\]
> Two $a*b*c$

```python
# A comment

links = "[a](https://a.example)"
```

$$
x^2
$$

| Port | Range |
| --- | ---: |
| Brest | 7\\|8 m |"""


def test_the_blocks_cover_the_text():
    found = list(blocks(PAGE))
    assert "".join(PAGE[start:end] for _, start, end in found) == PAGE
    kinds = [kind for kind, start, end in found if PAGE[start:end].strip()]
    assert kinds == ["page", "heading", "prose", "code", "formula", "table"]


def test_plain_text():
    assert plain_text(PAGE).split("\n\n") == [
        "The tides",
        "Spring tides are high; see f(x) and a chart.",
        "One [1]\nTwo $a*b*c$",
        "# A comment",
        'links = "[a](https://a.example)"',
        "$$\nx^2\n$$",
        "Port; Range\nBrest; 7|8 m",
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[![build](https://a.example/b.svg)](https://a.example/ci) passes", "build passes"),
        ("fast[[12]](https://a.example/#note)", "fast[12]"),
        ("[a b](<https://a.example/a b>)", "a b"),
        ("write `[a](https://a.example)`", "write `[a](https://a.example)`"),
    ],
)
def test_links_become_their_words(text, expected):
    assert without_links(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "2*3*4 and a * b * c, with f(*args, **kwargs) in __init__",
        "handlers[0](event) costs $5, or $6 with *.txt and *.md",
        "set -e\n\n# a comment\nls | wc\n#!/bin/sh",
        "Title\n~~~~~\n\nC:\\Users\\me\n\n>>> 1 + 1",
        "# of cases rose, says a feed",
    ],
)
def test_plain_text_is_not_taken_for_markdown(text):
    assert plain_text(text) == without_links(text) == text
    assert [block.kind for block in blocks(text)] == ["prose"]


def test_a_stray_fence_ends_with_its_pdf_page():
    kinds = [block.kind for block in blocks("<!-- page 1 -->\n```\nx\n<!-- page 2 -->\ny")]
    assert kinds.count("page") == 2
