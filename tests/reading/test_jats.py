"""JATS as Markdown."""

import pytest

from sourcefold.model import SourceError
from sourcefold.reading.jats import from_jats

MATH = '<m:math xmlns:m="http://www.w3.org/1998/Math/MathML"><m:msup><m:mi>x</m:mi><m:mn>2</m:mn></m:msup></m:math>'
TEX = r"<tex-math>\documentclass{minimal}\begin{document}$$a_i &lt; b$$\end{document}</tex-math>"


def paper(body, front="", back="", doctype='"JATS.dtd"'):
    return from_jats(
        f"<!DOCTYPE article SYSTEM {doctype}><article><front><article-meta>{front}</article-meta></front>"
        f"<body>{body}</body><back>{back}</back></article>".encode()
    )


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (
            "<p>10<sup>6</sup> CO<sub>2</sub> 5&ndash;7 &amp; <unheard-of>more</unheard-of></p>",
            "10⁶ CO₂ 5–7 & more",
        ),
        ('<p>in 1952<xref ref-type="bibr">7</xref> [<xref ref-type="bibr">8</xref>]</p>', "in 1952[7] [8]"),
        (
            '<p>by 10<sup><xref ref-type="bibr">6</xref>,<xref ref-type="bibr">7</xref></sup></p>',
            "by 10[6,7]",
        ),
        (f"<p>so <inline-formula>{MATH}</inline-formula>.</p>", "so x²."),
        (
            f"<p>so <inline-formula><alternatives>{TEX}{MATH}</alternatives></inline-formula>.</p>",
            "so $a_i < b$.",
        ),
        (f"<disp-formula><label>(1)</label>{TEX}</disp-formula>", "$$a_i < b$$\n\n(1)"),
        (
            "<sec><label>2</label><title>A</title><sec><title>B</title><p>c</p></sec></sec>",
            "## 2 A\n\n### B\n\nc",
        ),
        ("<p>a<fig><label>Fig. 1</label><caption><p>b</p></caption></fig>c</p>", "a\n\n**Fig. 1** b\n\nc"),
        ("<list><list-item><p>a</p></list-item><list-item><p>b</p></list-item></list>", "- a\n\n- b"),
        ("<preformat>if a:\n    b</preformat>", "```\nif a:\n    b\n```"),
    ],
)
def test_markup(body, text):
    assert paper(body).text == text


def test_text_without_sections_is_not_the_abstracts():
    found = paper("<p>b</p>", "<abstract><p>a</p></abstract>")
    assert found.text.endswith("## Abstract\n\na\n\n## Main text\n\nb")


def test_the_fields_of_a_reference_stay_apart():
    fields = (
        "<person-group><name><surname>Roe</surname><given-names>J</given-names></name><etal/></person-group>"
        "<source>Hydrol</source><year>2020</year><volume>12</volume><issue>3</issue><fpage>45</fpage>"
        '<lpage>67</lpage><pub-id pub-id-type="doi">10.5555/1</pub-id>'
    )
    found = paper(
        "<p>a</p>", back=f"<ref-list><ref><element-citation>{fields}</element-citation></ref></ref-list>"
    )
    assert found.text.endswith("## References\n\nRoe J, et al. Hydrol. 2020. 12(3):45–67. doi:10.5555/1")


def test_no_file_is_included_and_broken_xml_is_named(tmp_path):
    (tmp_path / "own.txt").write_text("private")
    found = paper("<p>a &own;</p>", doctype=f'"x" [<!ENTITY own SYSTEM "{(tmp_path / "own.txt").as_uri()}">]')
    assert "private" not in found.text
    with pytest.raises(SourceError, match="broken"):
        paper("<p>")


def test_a_lettered_list_keeps_its_letters():
    items = "<list-item><p>Rain</p></list-item><list-item><p>Snow</p></list-item>"
    body = f"<article><body><list list-type='alpha-lower'>{items}</list></body></article>"
    assert "- (b) Snow" in from_jats(body.encode()).text
