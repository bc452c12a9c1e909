"""Numbered lists. Markdown can only count up in figures, so any other label becomes part of its item."""

from lxml.html import HtmlElement


def normalise(root: HtmlElement) -> None:
    for items in root.xpath(".//ol[@reversed or @type or li/@value]"):
        own, step = items.findall("li"), 1 if items.get("reversed") is None else -1
        numbers = [_number(items.get("start"), 1 if step > 0 else len(own)) - step]
        for item in own:
            numbers.append(_number(item.get("value"), numbers[-1] + step))
        labels = [_label(number, items.get("type", "")) for number in numbers[1:]]
        if own and labels == [str(numbers[1] + at) for at in range(len(own))]:
            items.set("start", labels[0])
            continue
        items.tag = "ul"
        for item, label in zip(own, labels, strict=True):
            opens_with_block = len(item) and item[0].tag in ("p", "div") and not (item.text or "").strip()
            first = item[0] if opens_with_block else item
            first.text = f"({label}) {(first.text or '').lstrip()}"


def _number(written: str | None, otherwise: int) -> int:
    return int(written) if written and written.isdecimal() and len(written) < 9 else otherwise


def _label(number: int, sort: str) -> str:
    label = str(number)
    if sort.lower() == "a" and 0 < number <= 26:
        label = chr(ord("a") + number - 1)
    elif sort.lower() == "i" and 0 < number < 40:
        label = (
            "x" * (number // 10) + ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")[number % 10]
        )
    return label.upper() if sort.isupper() else label
