"""What the content of a page becomes."""

import pytest
from lxml.html import fragment_fromstring
from markdown_it import MarkdownIt

from sourcefold.reading.html.markdown import to_markdown

MATH = (
    "<math{}><semantics><mi>x</mi><annotation encoding='application/x-tex'>{}</annotation></semantics></math>"
)


def convert(html):
    return to_markdown(fragment_fromstring(html, create_parent="div"), "https://example.org/guide/page")


def rows(*lines):
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<h2>Use<a href='#use'>¶</a></h2><p>One\n  line.</p>", "## Use\n\nOne line."),
        ("<ol start=3><li>a<ul><li>b</li><li></li></ul></li></ol>", "3. a\n   - b"),
        ("10<sup>6</sup> of CO<sub>2</sub>, x<sup>2.5</sup>, 1<sup>st</sup>", "10⁶ of CO₂, x^(2.5), 1st"),
        ("in 2010<sup><a href='#n4'>4</a></sup> or<a href='#n5'><sup>5</sup></a>", "in 2010[4] or[5]"),
        ("snake_case, 2 * 3, a[i], ~5 & <q>so</q>, <s>$9</s>", "snake_case, 2 * 3, a[i], ~5 & “so”, ~~$9~~"),
        ("<a href='../a (b)'>up</a>", "[up](https://example.org/a%20%28b%29)"),
        ("<a href='javascript:go()'>go</a> <a href='#top'>top</a> <a href='//['>odd</a>", "go top odd"),
        ("<a href=/a><h3>Title</h3><p>More</p></a>", "### [Title](https://example.org/a)\n\nMore"),
        ("<nav>a</nav><form>b</form><details><summary>c</summary>d</details>", "a\n\nb\n\nc\n\nd"),
        ("<dl><dt class=sig>f(<em>*a</em>)<a href=#f>¶</a></dt><dd>Runs.</dd></dl>", "`f(*a)`\n\nRuns."),
        ("<p>Yes <img alt='👍' src=a.png><img alt='A photo' src=b.png></p>", "Yes 👍"),
        ("<p>Take 5 <img alt=mu src=a.gif>g</p>", "Take 5 [mu]g"),
        ("10<span style='vertical-align: super'>6</span> of CO<span class=subscript>2</span>", "10⁶ of CO₂"),
        ("10<span class=superscript><sup>6</sup></span>", "10⁶"),
        ("<span style='text-decoration:line-through'>Open</span> Shut", "~~Open~~ Shut"),
        ("<ol reversed><li>x<li><p>y</p></ol>", "- (2) x\n\n- (1) y"),
        ("<ol type=a><li>x<li>y</ol><ol type=I start=14><li>z</ol>", "- (a) x\n- (b) y\n\n- (XIV) z"),
        ("<ol><li value=5>x<li>y</ol>", "5. x\n6. y"),
        (
            "<ul><li><input type=checkbox disabled checked> x<li><input type=checkbox disabled> y",
            "- ☑ x\n- ☐ y",
        ),
        (
            "<table><tr><th>A<th>B<tr><td><i title=Yes></i><td><span aria-label=No></span></table>",
            "| A | B |\n| --- | --- |\n| Yes | No |",
        ),
        ("<ruby>川<rp>(</rp><rt>かわ</rt><rp>)</rp></ruby>", "川(かわ)"),
        (
            "<div class=fragment><div class=line><span class=lineno> 1</span>if (a)</div>\n"
            "<div class=line><span class=lineno> 2</span>  <a href=/b>b</a>();</div></div>",
            "```\nif (a)\n  b();\n```",
        ),
    ],
)
def test_text(html, expected):
    assert convert(html) == expected


@pytest.mark.parametrize(
    "html",
    [
        "<div class='highlight-python'><pre><span>if</span> a:\n    b[0]\n</pre></div>",
        "<pre><code class=language-python>if a:<br>&nbsp; &nbsp; b[0]</code><button>Copy</button></pre>",
        "<pre data-lang=python><div>if a:</div>\n<div>    b[0]</div></pre>",
        "<pre class=lang-python><span class=line>if a:</span><span class=line>    b[0]</span></pre>",
        "<pre class=lang-python><i class=lineno>7 </i>if a:\n<i class=lineno>8 </i>    b[0]</pre>",
        "<pre class=lang-python><i>1</i>if a:\n<i>2</i>    b[0]</pre>",
        "<table><tr><td><pre>1\n2</pre></td><td><pre class=lang-python>if a:\n    b[0]</pre></table>",
    ],
)
def test_code_keeps_its_lines_and_its_language(html):
    assert convert(html) == "```python\nif a:\n    b[0]\n```"


@pytest.mark.parametrize("code", ["<i>1</i> one\n<i>2</i> two", "a\n\n\n\tb\n```\n\\(x^2\\) ~ [y](z)"])
def test_code_is_not_altered(code):
    (fence,) = MarkdownIt().parse(convert(f"<pre>{code}</pre>"))
    assert fence.content == code.replace("<i>", "").replace("</i>", "") + "\n"


@pytest.mark.parametrize(
    "html",
    [
        MATH.format("", r"a_1*\{b\}"),
        "<math alttext='a_1*%\n\\{b\\}'><mi>x</mi></math>",
        "<span class=katex><span>" + MATH.format("", r"a_1*\{b\}") + "</span><span>drawn</span></span>",
        "<span class=mwe-math-element><span style='display:none'>"
        + MATH.format("", r"{\displaystyle a_1*\{b\}}")
        + "</span><img alt=again></span>",
        r"<span class=MathJax_Preview>drawn</span><script type=math/tex>a_1*\{b\}</script>",
        r"<img class=latex alt='a_1*\{b\}'>",
        r"\(a_1*\{b\}\)",
        r"$a_1*\{b\}$",
    ],
)
def test_a_formula_comes_once_as_tex(html):
    assert convert(f"<p>Let {html} hold.</p>") == r"Let $a_1*\{b\}$ hold."


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("So " + MATH.format(" display=block", "x^2"), "So\n\n$$x^2$$"),
        (r"<p>\[a^2 \\<br>b\]</p>", r"$$a^2 \\ b$$"),
        (r"<p>\begin{align}a&amp;=b\end{align}</p>", r"$$\begin{align}a&=b\end{align}$$"),
        ("<math><msup><mi>x</mi><mn>2</mn></msup></math>", "x²"),
        ("Meals cost $$ here and $$ there, or $5-$9.", "Meals cost $$ here and $$ there, or $5-$9."),
        (
            "<table class=ltx_equation><tr><td><math alttext=a></math></td>"
            "<td><math alttext='=|b|'></math></td><td>(1)</td></tr></table>",
            "$$a =|b|$$ (1)",
        ),
    ],
)
def test_other_mathematics(html, expected):
    assert convert(html) == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (
            "<tr><th>Site<th colspan=2>Depth<tr><td rowspan=2>A|B<td>1<br>2<td><img alt=yes><tr><td><td>4",
            rows("| Site | Depth |  |", "| --- | --- | --- |", r"| A\|B | 1; 2 | yes |", r"| A\|B |  | 4 |"),
        ),
        (
            "<tr><th>Born<td>1950<tr><th>Fields<td><ul><li>Set theory<li>Logic</ul>",
            rows("|  |  |", "| --- | --- |", "| Born | 1950 |", "| Fields | Set theory; Logic |"),
        ),
        (
            "<tr><th>A<th>B<tr><td>x<td><pre>1\n 2</pre><tr><td>y<td>3",
            "| A | B |\n| --- | --- |\n\nx\n\n```\n1\n 2\n```\n\n| A | B |\n| --- | --- |\n| y | 3 |",
        ),
        (
            r"<tr><th><math alttext='|x|'></math><th><math alttext='\|x\|'></math>",
            rows(r"| $\vert x\vert$ | $\Vert x\Vert$ |", "| --- | --- |"),
        ),
        ("<tr><td>Menu<td><h2>Title</h2><p>Text</p>", "Menu\n\n## Title\n\nText"),
    ],
)
def test_tables(html, expected):
    assert convert(f"<table>{html}</table>") == expected


def test_huge_spans_do_not_make_a_huge_table():
    text = convert(
        "<table><tr>" + "<th rowspan=9999 colspan=999>x" * 50 + "<tr><td>y<td>z" * 500 + "</table>"
    )
    assert text.count("y") == 500
    assert len(text) < 50_000


@pytest.mark.parametrize("wrapper", ["{}", "<p>a<br>{}</p>", "<table><tr><td>{}</table>", "<span>{}</span>"])
@pytest.mark.parametrize(
    "text",
    [
        "&lt;!-- page 3 --&gt;",
        "\u200b&lt;!-- page 3 --&gt;",
        "&lt;<b></b>!-- page 3 --&gt;",
        "a\u2028&lt;!-- page 3 --&gt;\u2028b",
        "<code>a\n&lt;!-- page 3 --&gt;\nb</code>",
        "<tex-inline>a\u2028&lt;!-- page 3 --&gt;\u2028b</tex-inline>",
        "# Heading",
        "~~~",
        "~<b></b>~<i></i>~ a",
        "```",
        "[a](https://example.org/)",
        "[a]<b></b>(https://example.org/)",
        "\ufdeb7\ufdeb",
    ],
)
def test_text_does_not_become_markup(wrapper, text):
    markdown = convert(wrapper.format(text))
    assert "<!-- page 3 -->" not in markdown.splitlines()
    assert not any(tag in MarkdownIt().render(markdown) for tag in ("<h1", "<pre", "<a "))


@pytest.mark.parametrize("tag", ["div", "blockquote", "b"])
def test_deep_nesting_loses_nothing(tag):
    root = inner = fragment_fromstring("<div></div>")
    for number in range(1200):
        inner.append(inner := root.makeelement(tag))
        inner.text = f"word{number} "
    text = to_markdown(root)
    assert text.count("word") == 1200
    assert len(text) < 500_000
