"""Digests that bind a report's parts together."""

from collections.abc import Mapping
from hashlib import sha256
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from sourcefold.model import LaneRun, Receipt

_canonical = msgspec.json.Encoder(order="sorted").encode


def _digest(domain: str, value: Any) -> str:
    digest = sha256(f"sourcefold/receipt/1/{domain}\0".encode())
    if not isinstance(value, list):
        digest.update(_canonical(value))
        return digest.hexdigest()
    # Item by item, since a collection's results would take a hundred megabytes as one text.
    digest.update(b"[")
    for at, item in enumerate(value):
        digest.update(b"," * bool(at) + _canonical(item))
    digest.update(b"]")
    return digest.hexdigest()


def _part_digests(report: Mapping[str, Any]) -> dict[str, str]:
    others = report.keys() - {"query", "results", "receipt"}
    account = {name: report[name] for name in others if report[name] is not msgspec.UNSET}
    return {
        "query_digest": _digest("query", report.get("query")),
        "results_digest": _digest("results", report.get("results")),
        "account_digest": _digest("account", account),
    }


def _whole_digest(receipt: Mapping[str, Any]) -> str:
    return _digest("receipt", {name: value for name, value in receipt.items() if name != "digest"})


def make_receipt(report: Mapping[str, Any], lanes: tuple[LaneRun, ...]) -> Receipt:
    receipt = Receipt(lanes=lanes, **_part_digests(report))
    return replace(receipt, digest=_whole_digest(asdict(receipt)))


def mismatches(report: Mapping[str, Any], expected_digest: str | None = None) -> list[str]:
    """What is wrong with a report that was decoded from JSON; nothing if its receipt holds."""
    receipt = report.get("receipt")
    if not isinstance(receipt, dict):
        return ["the report has no receipt"]
    problems = [
        f"the receipt's digest of the {name.removesuffix('_digest')} does not match"
        for name, digest in _part_digests(report).items()
        if receipt.get(name) != digest
    ]
    digest = _whole_digest(receipt)
    if receipt.get("digest") != digest:
        problems.append("the receipt differs from its own digest")
    if expected_digest is not None and expected_digest.strip().lower() != digest:
        problems.append("the receipt's digest is not the one given")
    return problems
