import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from sourcefold.source import plain
from support.upstreams import rss

HALF = "<mfrac><mn>1</mn><mn>2</mn></mfrac>"
SUM = "<mrow><mi>a</mi><mo>+</mo><mi>b</mi></mrow>"
SQUARE = "<msup><mi>x</mi><mn>2</mn></msup>"
PREAMBLE = r"\documentclass[12pt]{minimal} \usepackage{amsmath} \begin{document}$$x^2$$\end{document}"


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("10<sup>6</sup> cells", "10⁶ cells"),
        *((f"10<SUP>{minus}8</SUP>", "10⁻⁸") for minus in ("-", "−", "–", "&minus;", "&#x2212; ")),
        ('10<jats:sup xmlns:jats="urn:j"><jats:italic>n</jats:italic>+1</jats:sup>', "10ⁿ⁺¹"),
        ("10<sup>2.5</sup> and 2<sup>2<sup>n</sup></sup>", "10^(2.5) and 2^(2ⁿ)"),
        ("10<sup>6 </sup>cells, 10<sup>9", "10⁶ cells, 10⁹"),
        ("10\n   <jats:sup>6</jats:sup>\n   of CO\n   <jats:sub>2</jats:sub>\n", "10⁶ of CO₂"),
        ('10<span style="vertical-align: super">6</span> 10<Superscript>7</Superscript>', "10⁶ 10⁷"),
        ('10<span class="sup">6</span> <span class="subtitle">a</span>', "10⁶ a"),
        (f"<math>{HALF}</math>x", "(1/2)x"),
        ("<sup>13</sup>C, <sup>99m</sup>Tc, Ca<sup>2+</sup>", "¹³C, ⁹⁹ᵐTc, Ca²⁺"),
        ("H<sub>2</sub>O, IC<inf>50</inf>, PM<ce:inf>2.5</ce:inf>", "H₂O, IC₅₀, PM₂.₅"),
        ("<i>V</i><sub>max</sub> of BRAF<sup>V600E</sup>", "V_(max) of BRAF^(V600E)"),
        ("1<sup>st</sup>, Acme<sup>®</sup>, Acme<sup>TM</sup>, a<sup></sup>", "1st, Acme®, Acme™, a"),
        ('in 1952<sup id="r"><a href="#fn7">7</a></sup>.', "in 1952[7]."),
        ('in 1952<a href="#fn7"><sup>7</sup></a>.', "in 1952[7]."),
        ('in 1952<a class="footnote-anchor" href="#fn7">7</a>.', "in 1952[7]."),
        ('in 1952<xref ref-type="bibr">7</xref>, Table <xref rid="t">2</xref>', "in 1952[7], Table 2"),
        ('5.6<sup><xref rid="a">4</xref>,<xref rid="b">5</xref></sup>', "5.6[4,5]"),
        ('1952<sup class="reference"><a href="#n"><span>[</span>7<span>]</span></a></sup>', "1952[7]"),
        ("Sale<sub>terms and conditions apply</sub>", "Sale terms and conditions apply"),
        ("<del>10</del><ins>12</ins> or <s>3</s>4", "~~10~~ 12 or ~~3~~ 4"),
        ("<tr><td>n</td><td>10</td><td>200</td></tr><tr><td>5</td></tr>", "n 10; 200; 5"),
        ("<ul><li>2</li> <li>1/2</li><li>salt</li></ul>", "2; 1/2 salt"),
        ("<sec><title>Aim</title><p>A <underline>b</underline>c<break/>d</p></sec>", "Aim A bc d"),
        ("made<jats:styled-content>tree</jats:styled-content>, a<ext-link>b</ext-link>c", "made tree, a b c"),
        ('(<named-content>E. coli</named-content>) in<ext-link href="#b"/>.', "(E. coli) in."),
        ('in <styled-content style="fixed-case">A</styled-content>frica', "in Africa"),
        ("#include <math> and <list>, <![CDATA[kept]]>", "#include <math> and <list>, kept"),
    ],
)
def test_tags_that_carry_meaning_are_written_out(markup, text):
    assert plain(markup) == text


@pytest.mark.parametrize(
    ("mathml", "text"),
    [
        (HALF, "1/2"),
        (f"<mn>2</mn>{HALF}", "2 1/2"),
        (f"<mn>2</mn><mo>&#x2064;</mo>{HALF}", "2 1/2"),
        (f"<mn>2</mn><mo>&#x2062;</mo>{HALF}", "2×(1/2)"),
        (f"<mi>S</mi><mo>=</mo><mstyle>{HALF}</mstyle><mi>m</mi>", "S=(1/2)m"),
        (f"<mfrac>{SUM}<mrow><mn>2</mn><mi>c</mi></mrow></mfrac>", "(a+b)/(2c)"),
        (f"<mfrac>{HALF}{SQUARE}</mfrac>", "(1/2)/x²"),
        (f"<msup>{SUM}{HALF}</msup>", "(a+b)^(1/2)"),
        (f"<msup>{SQUARE}<mn>3</mn></msup>", "(x²)³"),
        (f"<msup><mfenced>{SUM}</mfenced><mn>2</mn></msup>", "(a+b)²"),
        ("<mn>1</mn><msup><mn>0</mn><mrow><mo>−</mo><mn>8</mn></mrow></msup>", "10⁻⁸"),
        ("<mi>p</mi><mo>&lt;</mo><mn>1</mn><msup><mn>0</mn><mn>8</mn></msup>", "p<10⁸"),
        ("<msubsup><mi>x</mi><mi>i</mi><mn>2</mn></msubsup>", "xᵢ²"),
        (f"<msqrt>{SQUARE}<mo>+</mo><mn>1</mn></msqrt>", "√(x²+1)"),
        ("<msqrt><mn>2</mn></msqrt><mn>3</mn>", "√2 3"),
        ("<mn>2</mn><mroot><mi>x</mi><mn>5</mn></mroot>", "2 ⁵√x"),
        ('<mfenced open="[" separators=";,"><mn>0</mn><mn>1</mn><mn>2</mn><mn>3</mn></mfenced>', "[0;1,2,3)"),
        ("<mover><mi>x</mi><mo>¯</mo></mover>", "x\u0304"),
        ("<munderover><mo>∑</mo><mrow><mi>i</mi><mo>=</mo><mn>1</mn></mrow><mi>n</mi></munderover>", "∑ᵢ₌₁ⁿ"),
        (
            "<mmultiscripts><mi>C</mi><mn>2</mn><none/><mprescripts/><none/><mn>14</mn></mmultiscripts>",
            "¹⁴C₂",
        ),
        ("<mtable><mtr><mtd><mn>1</mn></mtd><mtd><mn>0</mn></mtd></mtr><mtr><mtd/></mtr></mtable>", "1, 0"),
        ("<mi>sin</mi><mo>&#x2061;</mo><mi>x</mi><mtext> if </mtext><mi>y</mi>", "sin x if y"),
        (f"<semantics>\n {SQUARE}\n <annotation>x^2</annotation></semantics>", "x²"),
    ],
)
@pytest.mark.parametrize("prefix", ["", "mml:", "ns0:"])
def test_mathml_reads_as_a_formula(mathml, text, prefix):
    markup = f"<math>{mathml}</math>".replace("<", f"<{prefix}").replace(f"<{prefix}/", f"</{prefix}")
    assert plain(markup) == text
    declared = f'<p xmlns{prefix and ":"}{prefix[:-1]}="http://www.w3.org/1998/Math/MathML">{markup}</p>'
    assert plain(etree.tostring(etree.fromstring(declared)[0], encoding=str)) == text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        (f"2<math>{HALF}</math>", "2 1/2"),
        ("10<math><msup><mrow/><mn>6</mn></msup></math>", "10⁶"),
        (
            f"<jats:inline-formula><jats:alternatives><jats:tex-math>{PREAMBLE}</jats:tex-math>"
            f"<math>{SQUARE}</math></jats:alternatives></jats:inline-formula>-test",
            "x²-test",
        ),
        (f"<inline-formula><tex-math><![CDATA[{PREAMBLE}]]></tex-math></inline-formula>", "$$x^2$$"),
        ("<tex-math><?CDATA $a<b>c$?></tex-math>", "$a<b>c$"),
        (
            f'<span class="katex"><span class="katex-mathml"><math>{SQUARE}</math></span>'
            '<span class="katex-html" aria-hidden="true"><span>x</span><span>2</span></span></span>.',
            "x².",
        ),
        (
            '<span class="MathJax_Preview">x^2</span><span class="MathJax" data-mathml="<math>x</math>">'
            f'<nobr aria-hidden="true">x2</nobr><span><math>{SQUARE}</math></span></span>'
            '<script type="math/tex">x^2</script> or <script type="math/tex">y^2</script>',
            "x² or $y^2$",
        ),
        (
            '<mjx-container class="MathJax"><mjx-math aria-hidden="true"><mjx-c>x2</mjx-c></mjx-math>'
            f"<mjx-assistive-mml><math>{SQUARE}</math></mjx-assistive-mml></mjx-container>.",
            "x².",
        ),
        (
            f'<span class="mwe-math-element"><math alttext="x^2<y">{SQUARE}</math>'
            '<img src="a.svg" aria-hidden="true" alt="x^2"></span>',
            "x²",
        ),
        ('Let <img src="latex.php" alt="x^2 &lt; 1" class="latex" />.', "Let $x^2 < 1$."),
    ],
)
def test_a_formula_is_given_once(markup, text):
    assert plain(markup) == text


PIECES = [
    *("<sup>", "</sup>", "<del>", "</del>", "<math>", "</math>", "<mfrac>", "</mfrac>", "<msup>", "<mi>"),
    *("<mroot>", "<mfenced>", "<mmultiscripts>", "<mrow/>", "<mtr>", "<alternatives>", "</alternatives>"),
    *(
        "<tex-math>",
        "</tex-math>",
        '<span aria-hidden="true">',
        "</span>",
        "<![CDATA[",
        '<a href="#',
        "1</td>",
    ),
    *("<x>", "<span ", "<img ", "<script ", "<ext-link>", "<", '"', "1", " ", "a", "(", "\\begin{document}"),
]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_broken_markup_loses_no_text_before_it(markup):
    assert plain(f"kept <math>{markup}</math>{markup}").startswith("kept")


@pytest.mark.parametrize("wrapper", ["<sup>1</sup>{}", "<math>{}</math>", "<sup>{}</sup>"])
def test_time_is_linear_whatever_the_markup(wrapper):
    for piece in (*PIECES, "<x><sup>1</sup>", "<mi>a</mi>"):
        markup = wrapper.format(piece * 10_000 + piece.replace("<", "</") * 10_000)
        began = time.process_time()
        plain(markup)
        assert time.process_time() - began < 1.5, piece


def test_the_command_tells_a_power_from_its_digits(cli, server):
    titles = ["CO<sub>2</sub> in 10<sup>6</sup> cells", "CO in 106 cells"]
    items = [{"title": title, "url": f"https://a.example/{n}"} for n, title in enumerate(titles)]
    config = {"sources": {"feeds": {"urls": [server.route("/feed", rss(items))]}}}
    for query, title in [("CO2", "CO₂ in 10⁶ cells"), ("10^6", "CO₂ in 10⁶ cells"), ("106", titles[1])]:
        results = cli.report(query, "--sources", "feeds", config=config)["results"]
        assert [work["title"] for work in results] == [title]


def test_the_command_shows_exponents_and_fractions(cli, server):
    item = {
        "title": "Otters shed 10<sup>6</sup> cells",
        "url": "https://a.example/1",
        "snippet": f"At 10<sup>-8</sup> M, <math>{HALF}</math> die.",
    }
    config = {"sources": {"feeds": {"urls": [server.route("/feed", rss([item]))]}}}
    [work] = cli.report("otters", "--sources", "feeds", config=config)["results"]
    assert (work["title"], work["snippet"]) == ("Otters shed 10⁶ cells", "At 10⁻⁸ M, 1/2 die.")
