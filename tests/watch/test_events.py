from dataclasses import replace

import pytest

from sourcefold.watch import seen
from watch.world import DAY, Record


def test_a_paper_of_4_february_that_appears_on_the_28th_is_delivered_once(world, reader):
    reader.add(sources="arxiv")
    paper = Record(1, world.now.replace(day=4))
    delivered = {}
    for _ in range(32):
        if world.now.day == 28:
            world.arxiv.append(paper)
        if items := reader.run():
            delivered[f"{world.now:%d %B}"] = items
        world.now += DAY
    assert delivered == {"28 February": [("new", paper.title)]}


def test_a_second_version_is_one_revised_event_for_the_same_work(world, reader):
    world.arxiv = [paper := Record(10929, world.now - DAY)]
    reader.add(sources="arxiv")
    assert reader.run() == [("new", paper.title)]
    first = reader.last.items[0].work
    paper.revision, paper.title = 2, "Quokka under another title altogether"
    assert reader.run(after=1) == [("revised", paper.title)]
    second = reader.last.items[0].work
    assert (second.id, second.ids["arxiv"], second.versions[0].revision) == (first.id, "2604.10929", "v2")
    for paper.revision in (1, 2):  # A server that lags behind.
        assert reader.run(after=1) == []


def test_what_was_there_before_since_never_comes_but_a_late_arrival_does(world, reader):
    recent, old, late = (Record(age, world.now - age * DAY) for age in (2, 12, 20))
    world.arxiv = [recent, old]
    reader.add(sources="arxiv,openalex")
    assert reader.run() == [("new", recent.title)]
    world.arxiv.append(late)
    world.openalex.append(old)
    assert reader.run(after=1) == [("new", late.title)]


def test_the_journal_version_of_a_preprint_from_before_since_is_new(world, reader):
    world.arxiv = [old := Record(1, world.now - 20 * DAY)]
    reader.add(sources="arxiv,openalex")
    assert reader.run() == []
    world.openalex = [replace(old, doi="10.5555/a", dated=world.now)]
    assert reader.run(after=1) == [("new", old.title)]


def test_changes_arrive_a_year_after_the_works_date(world, reader):
    revised, published = world.arxiv = [Record(number, world.now - DAY) for number in (1, 2)]
    world.openalex = [retracted := Record(3, world.now - DAY, doi="10.5555/c")]
    reader.add(sources="arxiv,openalex")
    assert len(reader.run()) == 3
    assert reader.run(after=365) == []
    revised.revision, published.doi, retracted.retracted = 2, "10.5555/b", True
    expected = [("retracted", retracted.title), ("published", published.title), ("revised", revised.title)]
    assert reader.run(after=1) == expected
    for retracted.retracted in (False, True):
        assert reader.run(after=1) == []


def test_the_review_of_a_long_past_goes_on_over_several_runs(world, reader):
    world.arxiv = [Record(age, world.now - age * DAY) for age in range(1, 100)]
    reader.overrides = {"arxiv": {"max_results": 35}}
    reader.add(sources="arxiv", since="100d")
    assert len(reader.run()) == 99
    world.arxiv[-1].revision = 2
    before = len(world.requests("arxiv"))
    assert [item for _ in range(4) for item in reader.run()] == [("revised", world.arxiv[-1].title)]
    assert len(world.requests("arxiv")) - before <= 4 * 3


def test_a_work_that_changes_while_it_waits_is_one_item_in_its_latest_state(world, reader):
    world.arxiv = [paper := Record(1, world.now - DAY)]
    reader.add(sources="arxiv")
    reader.run(acknowledge=False)
    paper.revision = 2
    assert reader.run(after=1) == [("new", paper.title)]
    assert reader.last.items[0].work.versions[0].revision == "v2"
    assert reader.run(after=1) == []


@pytest.mark.parametrize(("article_delivered", "expected"), [(True, []), (False, ["published"])])
def test_two_works_that_turn_out_to_be_one_bring_no_repeat(world, reader, article_delivered, expected):
    world.arxiv = [preprint := Record(1, world.now - DAY)]
    reader.add(sources="arxiv,openalex")
    reader.run()
    world.openalex = [article := replace(preprint, title="Quokka retitled by a journal", doi="10.5555/a")]
    assert reader.run(after=1, acknowledge=article_delivered) == [("new", article.title)]
    preprint.doi = article.doi
    assert [event for event, _ in reader.run(after=1)] == expected
    article.retracted = True
    assert reader.run(after=1) == [("retracted", article.title)]


def test_a_copy_of_a_story_on_another_site_is_not_new(world, reader):
    world.google_news = [story := Record(1, world.now - DAY)]
    reader.add(sources="google_news")
    assert len(reader.run()) == 1
    world.google_news.append(replace(story, link="https://example.com/wire/copy", dated=world.now))
    assert reader.run(after=1) == []


def test_works_are_still_recognised_when_a_release_changes_the_keys(world, reader, monkeypatch):
    world.arxiv = [paper := Record(1, world.now - DAY)]
    reader.add(sources="arxiv,openalex")
    reader.run()
    keys = seen.blocking_keys
    monkeypatch.setattr(seen, "blocking_keys", lambda hit, **how: {f"2:{key}" for key in keys(hit, **how)})
    world.openalex = [paper]
    assert reader.run(after=1) == []


def test_a_paper_is_recognised_among_many_that_share_its_keys(world, reader):
    world.arxiv = [Record(number, world.now - DAY) for number in range(60)]
    for paper in world.arxiv:
        paper.title = f"Quokka population dynamics and {paper.title} in Western Australia"
        paper.authors = ["A. Author", "B. Author"]
    reader.add(sources="arxiv,openalex")
    assert len(reader.run()) == 60
    world.openalex = [replace(paper, doi=f"10.5555/{paper.number}") for paper in world.arxiv[::6]]
    for article in world.openalex:
        article.authors = ["A. Author", "B. Author"]
    assert {event for event, _ in reader.run(after=1)} == {"published"}
    assert len(reader.last.items) == 10
