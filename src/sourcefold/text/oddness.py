"""How far a string is from reading as words, which tells a token from a name."""

from sourcefold.text.patterns import regex

# Each letter, then those that follow it in over 99% of the letter pairs of English words.
_USUAL_PAIRS = frozenset(
    letters[0] + follower
    for letters in """
    abcdfgiklmnprstuvwxyz babeijlorstuy cacehiklorstuy dadegilmnorsuvy eabcdefghiklmnopqrstuvwxy faefilorstuy
    gaeghilmnorstuy habdeilmnorstuy iabcdefgklmnopqrstuvxz jaeou kaeilns lacdefiklmopstuvy mabeilmnopsuy
    nacdefghijklmnostuvy oabcdefghiklmnoprstuvwxy paehiloprstuy qu rabcdefghiklmnoprstuvwy
    sacefhiklmnopqrstuwy tacefhilmnoprstuwy uabcdefgilmnoprsty vaeio waehilnors xacehipt yabceilmnopst zaeio
    """.split()  # noqa: SIM905
    for follower in letters[1:]
)
_RUN = regex(r"[^\W_]+")
_YEAR = regex(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_CAPITALISED_WORD = regex(r"[A-Z][a-z]{2}")
_WORD = regex(r"[A-Z]?[a-z]{3,}")
_SHORTEST_CODE = 12
_LONGEST_WORD = 15
_LONGEST_COMPOUND = 24


def oddness(text: str) -> int:
    """The number of characters that words would not have where they stand."""
    return sum(map(_run_oddness, _RUN.findall(_YEAR.sub(" ", text))))


def is_random(text: str) -> bool:
    """Whether `text` is much likelier to be a token than a name such as `Llama-3.1` or `thejoyofcode`."""
    runs = _RUN.findall(text)
    in_words = sum(len(word) for word in _WORD.findall(text) if _run_oddness(word) <= (len(word) > 5))
    odd, longest = oddness(text), max(map(len, runs), default=0)
    if 2 * in_words >= sum(map(len, runs)) and odd - sum(map(str.isdigit, text)) < 4:
        return False
    if longest > _LONGEST_WORD and odd >= (3 if longest <= _LONGEST_COMPOUND else 2):
        return True
    # Public addresses are full of short numbers and codes, such as ISSNs, which their links repeat.
    if len(text) < _SHORTEST_CODE and (len(runs) > 1 or text in (text.lower(), text.upper())):
        return False
    return len(text) >= 8 and odd >= max(5, min(len(text) / 4, 6))


def _run_oddness(run: str) -> int:
    if not run.isascii() and len(run) > _LONGEST_WORD:
        return len(run)
    if len(run) == 1:
        return 1
    lower, shouted = run.lower(), run.isupper()
    return sum(
        character.isdigit()
        or (
            at > 0
            and not _CAPITALISED_WORD.match(run, at)
            and _is_odd(character, lower[at - 1 : at + 1], shouted)
        )
        for at, character in enumerate(run)
    )


def _is_odd(letter: str, pair: str, shouted: bool) -> bool:
    return (letter.isupper() and not shouted) or (pair.isascii() and pair not in _USUAL_PAIRS)
