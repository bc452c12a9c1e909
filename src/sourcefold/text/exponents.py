"""Exponents and subscripts in plain text: how they are written, and how they are read for a search."""

from functools import lru_cache

from sourcefold.text.patterns import regex

_MINUS_SIGNS = "-−–‐‑—"
_RAISED = str.maketrans(
    f"0123456789+=(){_MINUS_SIGNS}abcdefghijklmnoprstuvwxyzABDEGHIJKLMNOPRTUVW",
    "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁼⁽⁾⁻⁻⁻⁻⁻⁻ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᴬᴮᴰᴱᴳᴴᴵᴶᴷᴸᴹᴺᴼᴾᴿᵀᵁⱽᵂ",
)
# A decimal point is low already, as in PM₂.₅.
_LOWERED = str.maketrans(
    f"0123456789+=(){_MINUS_SIGNS}aehijklmnoprstuvx.", "₀₁₂₃₄₅₆₇₈₉₊₌₍₎₋₋₋₋₋₋ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ."
)
_ALREADY_RAISED = regex(r"[®™℠©°º†‡§¶*∗′″‴'’\", ]+")
_SIGNS = {"TM": "™", "SM": "℠", "∘": "°", "◦": "°"}
_SPACE_BY_A_SIGN = regex(rf" (?:(?=[{_MINUS_SIGNS}+=])|(?<=[{_MINUS_SIGNS}+=] ))")
_WORD = regex(r"[A-Za-z]\d*+[A-Za-z]")

END_OF_EXPONENT = "\0"
"""In folded text an exponent stands between a caret and this."""
# The marks between two numbers stay, since 10⁶ is not 106.
_NOT_BETWEEN_NUMBERS = r"(?:(?<!\d.)|(?![({]?[-−+]?\d))"
_JOINT = regex(rf"[\^_]{_NOT_BETWEEN_NUMBERS}[({{]([^(){{}}]*+)[)}}]|[\^\0]{_NOT_BETWEEN_NUMBERS}")


def raised(text: str) -> str:
    """`text` as an exponent: `⁻⁸`, or `^(2.5)` where Unicode lacks the characters."""
    text = _SIGNS.get(text, text)
    return text if _ALREADY_RAISED.fullmatch(text) else _shifted(text, _RAISED, "^")


def lowered(text: str) -> str:
    """`text` as a subscript: `₅₀`, or `_(eff)`."""
    return _shifted(text, _LOWERED, "_")


def _shifted(text: str, small: dict[int, int], mark: str) -> str:
    text = _SPACE_BY_A_SIGN.sub("", text)
    # A word in Unicode's small letters is hard to read, and other programs would not find it.
    if all(ord(character) in small for character in text) and not _WORD.search(text):
        return text.translate(small)
    return f"{mark}({text})"


def has_joints(folded: str) -> bool:
    """Whether `folded` may have a joint: the mark that attaches an exponent or a subscript to a word."""
    return "^" in folded or ("_" in folded and ("_(" in folded or "_{" in folded))


@lru_cache(maxsize=8)
def without_joints(folded: str) -> str:
    """With `m^2` as `m2` and `t_(reg)` as `treg`, which is how people type them."""
    return _JOINT.sub(r"\1", folded)
