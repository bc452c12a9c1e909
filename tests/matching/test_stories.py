"""Wire stories as sites in several languages carry them. The cases are model-labelled."""

import pytest

from sourcefold import dedupe

HEADLINE = "Central bank raises interest rate as inflation persists"
TEXT = (
    "The central bank raised its main interest rate to 5% on Tuesday, citing stubborn inflation in services "
    "and a tight labour market, and signalled that further increases may follow before the end of the year."
)
CHINESE = "央行宣布下调存款准备金率支持实体经济"
CHINESE_TEXT = (
    "央行周二宣布，下调金融机构存款准备金率，预计释放长期资金约一万亿元，以支持实体经济发展。"
    "有关负责人表示，将继续实施稳健的货币政策，保持流动性合理充裕。"
)
JAPANESE = "日銀が政策金利の引き上げを決定 物価上昇に対応"
KOREAN = "한국은행 기준금리 인상 결정 물가 상승에 대응"


def story(title, text=None, **fields):
    return {"title": title, "year": 2026, "abstract": text} | fields


def together(*stories):
    return (
        len(dedupe(each | {"url": f"https://site{n}.example/story"} for n, each in enumerate(stories))) == 1
    )


@pytest.mark.parametrize("byline", [["B. Writer"], None])
def test_a_byline_does_not_hide_a_copy(byline):
    signed = story(HEADLINE, TEXT, authors=["A. Writer"])
    assert together(signed, story("Stubborn inflation prompts rate increase", TEXT, authors=byline))
    assert not together(signed, story(HEADLINE.replace("raises", "never raises"), TEXT, authors=byline))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (f"UPDATE 1-{HEADLINE}", f"UPDATE 2-{HEADLINE}"),
        (f"{HEADLINE} | Channel 7 News", f"{HEADLINE} - The Example Herald"),
        (f"{CHINESE}-示例新闻", f"{CHINESE}_财经频道_示例网"),
        (f"{JAPANESE}（例示通信） - 例示ニュース", f"【速報】{JAPANESE}｜例示新聞"),
        (f"{KOREAN}(종합2보)", f"[속보] {KOREAN}"),
        ("Storm kills 20 in northern coastal towns", "Storm kills twenty in northern coastal towns"),
    ],
)
def test_labels_and_publishers_are_no_part_of_a_headline(first, second):
    text = TEXT if "Storm" in first else None
    assert together(story(first, text), story(second, text))


@pytest.mark.parametrize(
    ("first", "second", "text"),
    [
        (HEADLINE, "Central bank raises interest rate to 5%", TEXT),
        (HEADLINE, "Stubborn services, tight labour market: bank is not done", TEXT),
        (CHINESE, "降准来了！释放长期资金约一万亿元", CHINESE_TEXT),
        (CHINESE, "央行进一步下调存款准备金率", CHINESE_TEXT),
        (CHINESE, "央行下调存款准备金率，未来将继续支持实体经济", CHINESE_TEXT),
    ],
)
def test_a_new_headline_may_say_more_of_the_same_text(first, second, text):
    assert together(story(first, text), story(second, text))


@pytest.mark.parametrize(
    ("pattern", "first", "second"),
    [
        ("Central bank raises interest rate {}", "to 2.5%", "to 5.2%"),
        ("Central bank raises interest rate {}", "again", "to 7%"),
        ("La banca centrale {} i tassi di interesse", "alza", "non alza"),
        ("Centrale bank verhoogt de rente {}", "opnieuw", "niet opnieuw"),
        ("Bank centralny {} stopy procentowe", "podniesie", "nie podniesie"),
        ("البنك المركزي {} أسعار الفائدة", "يرفع", "لن يرفع"),
        ("केंद्रीय बैंक ब्याज दरें {}", "बढ़ाएगा", "नहीं बढ़ाएगा"),
        ("沿海地区台风造成{}人死亡", "十二", "二十"),
    ],
)
def test_a_number_or_a_negation_in_any_language_makes_another_story(pattern, first, second):
    assert not together(story(pattern.format(first), TEXT), story(pattern.format(second), TEXT))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("国务院总理会见来华访问的外国代表团并举行会谈", "国务院副总理会见来华访问的外国代表团并举行会谈"),
        (KOREAN, KOREAN.replace("인상", "인하")),
    ],
)
def test_one_character_inside_a_headline_makes_another_story(first, second):
    assert not together(story(first), story(second))


def test_one_form_filled_in_twice_is_two_stories():
    notice = (
        "{} Corp today announced that its board of directors has declared a regular quarterly dividend on "
        "the common stock of the company, payable next month to shareholders of record on the last day."
    )
    assert not together(
        *(
            story(f"{name} Corp declares quarterly dividend", notice.format(name))
            for name in ("Acme", "Zenith")
        )
    )
