"""A title or headline, reduced to what tells one work from another."""

import re
from functools import cached_property

from sourcefold.matching.alphabet import plain_words
from sourcefold.matching.marks import Marks
from sourcefold.matching.title_cleanup import has_lost_a_letter, without_notes
from sourcefold.text.cleaning import is_unspaced
from sourcefold.text.patterns import regex

_LANGUAGE_SIGN = regex(r"\b([a-z])(\+\+|#)", re.I)
# TeX commands that only set type, as arXiv's titles have them: \mathrm{H_2O}.
_TEX_STYLE = regex(r"\\(?:math[a-z]+|text[a-z]*|emph|ensuremath|[dt]?frac|ce|rm|it|bf)\b")
_CUT = ("…", "...")

# Fewer than a query's stop words: "before" and "after" tell two titles apart.
FILLER = frozenset("a an and are as at be by for from in into is its of on the their to via with".split())  # noqa: SIM905

# Words for the kind of a piece. Many works have a title of only these; in a longer title they are a label.
FORM_WORDS = frozenset(
    """
    abstract abstracts acknowledgement acknowledgements acknowledgment acknowledgments address afterword
    announcement announcements appendix article articles author authors back bibliography board book books
    brief calendar call calls case chair chairman chapter column comment commentary comments conclusion
    conclusions contents contributors correction corrections correspondence corrigendum cover demo
    demonstration description discussion editor editorial editors epilogue errata erratum extended foreword
    front frontmatter guest highlights home index information introduction invited issue keynote letter
    letters list masthead matter meeting message news note notes notice obituary overview page panel paper
    papers perspective perspectives poster preface presentations president proceedings prologue references
    reply report reports response review reviewers reviews s section session special subject summary table
    talk this title tutorial untitled welcome
    """.split()  # noqa: SIM905
)


class Title:
    """What finds candidates is worked out at once, and the rest only for a title that is compared."""

    def __init__(self, text: str) -> None:
        self._given, text = text, without_notes(text)
        if "\\" in text:
            text = _TEX_STYLE.sub("", text)
        if "+" in text or "#" in text:
            text = _LANGUAGE_SIGN.sub(lambda sign: sign[1] + ("sharp" if sign[2] == "#" else "pp"), text)
        self.text = text
        self.cut = text.endswith(_CUT)
        self.words = plain_words(text)
        self.content = set(self.words) - FILLER
        self.key = "".join(self.words)

    @cached_property
    def length(self) -> int:
        """The number of words that carry meaning. Two characters of a script without spaces make one."""
        return len(self.content) // 2 if is_unspaced(self.text) else len(self.content)

    @cached_property
    def marks(self) -> Marks:
        return Marks(self.text, self.words)

    @property
    def damaged(self) -> bool:
        return has_lost_a_letter(self._given)
