import pytest
from hypothesis import given
from hypothesis import strategies as st

from sourcefold.config.a3s.reader import acl_to_mapping
from sourcefold.config.a3s.syntax import Call, parse
from sourcefold.model import ConfigError

SAMPLE = """\
# Search settings
timeout { value = 20 }
health { max_failures = 5  suspend_seconds = 120 }
ranking {
  rrf_rank_constant       = 60   // as in the paper
  native_relevance_weight = 0.5
}
engine "ddg" { weight = 1.2 timeout = 8 }
engine "wiki" { enabled = false }
engine "360" { enabled = false }
provider "tencent" {
  api_key      = env("WSA_KEY")
  http_timeout = 5
  timeout      = 12
}
"""


def provider(name, body):
    [settings] = acl_to_mapping(f'provider "{name}" {{ {body} }}')["sources"].values()
    return settings


def test_a_whole_file(caplog):
    assert acl_to_mapping(SAMPLE) == {
        "timeout": 20,
        "circuit": {"failures": 5, "open_for": 120},
        "ranking": {"rrf_k": 60, "score_weight": 0.5},
        "plan": ["duckduckgo", "tencent_wsa"],
        "sources": {
            "duckduckgo": {"weight": 1.2, "timeout": 8},
            "wikipedia": {"enabled": False},
            "tencent_wsa": {"api_key_env": "WSA_KEY", "timeout": 5},
        },
    }
    assert not caplog.records


@pytest.mark.parametrize(
    "saved",
    ["\ufeff" + SAMPLE, SAMPLE.replace("\n", "\r\n"), SAMPLE.replace("\n", "\r"), SAMPLE.replace(" =", ":")],
)
def test_however_it_was_saved(saved):
    assert acl_to_mapping(saved) == acl_to_mapping(SAMPLE)


def test_with_nothing_enabled_the_default_plan_stays():
    assert acl_to_mapping("") == {}
    assert acl_to_mapping('engine "ddg" { enabled = false }') == {
        "sources": {"duckduckgo": {"enabled": False}}
    }


@pytest.mark.parametrize(
    ("written", "value"),
    [
        (r'"a\n\"b\" \\ \d # c"', 'a\n"b" \\ \\d # c'),
        (r"'it\'s \n'", "it's \\n"),
        ("-1.5e1", -15),
        ("0.25", 0.25),
        ("bare_word", "bare_word"),
        ("[1,\n true, null,\n]", [1, True, None]),
        ('{ a = 1 b: { c = "d" }, }', {"a": 1, "b": {"c": "d"}}),
        ('env("X")', Call("env", ["X"])),
        ("1 x = 2", 2),
    ],
)
def test_values(written, value):
    assert parse(f"x = {written}").attributes["x"].value == value


@pytest.mark.parametrize(
    ("name", "body", "settings"),
    [
        ("bocha", 'api_key = " k " summary = false', {"api_key": "k", "summary": False}),
        ("bocha", "api_key = null max_results = 5.0", {"api_key": False, "max_results": 5}),
        (
            "anysearch",
            'domain = Code sub_domain = "code.doc" sub_domain_params = { library = "go" }',
            {"tag": "code.doc", "params": {"library": "go"}},
        ),
        (
            "anysearch",
            'domain = general endpoint = "https://gateway.example/mcp"',
            {"endpoint": "https://gateway.example/v1/search"},
        ),
        (
            "tavily",
            "search_depth = ULTRA_FAST include_answer = none include_raw_content = text"
            ' end_date = "2026-01-31"',
            {
                "depth": "ultra-fast",
                "answer": False,
                "full_text": True,
                "text_format": "text",
                "until": "2026-01-31",
            },
        ),
        (
            "tinyfish",
            'location = "fr" domain_type = "research-paper" exclude_domains = ["a.org"]'
            " include_thumbnail = true",
            {"region": "fr", "topic": "research_paper", "exclude_sites": ["a.org"], "thumbnails": True},
        ),
        (
            "aliyun",
            "engine_type = generic_advanced include_main_text = true",
            {"engine": "generic-advanced", "full_text": True},
        ),
        (
            "tencent",
            'max_results = 20 site = "a.cn" industry = Academic',
            {"max_results": 20, "sites": ["a.cn"], "industry": "acad"},
        ),
        ("tencent", 'site = "exclude:a.cn|b.cn"', {"exclude_sites": ["a.cn", "b.cn"]}),
        (
            "firecrawl",
            'sources = [web, news] categories = ["pdf"] country = DE include_markdown = true',
            {"channels": ["web", "news"], "categories": ["pdf"], "region": "DE", "full_text": True},
        ),
    ],
)
def test_providers(name, body, settings):
    assert provider(name, body) == settings


def test_tavilys_project_comes_from_the_environment(monkeypatch):
    monkeypatch.setenv("TAVILY_PROJECT", "usual")
    monkeypatch.setenv("OTHER_PROJECT", "other")
    assert provider("tavily", "") == {"project": "usual"}
    assert provider("tavily", 'project = env("OTHER_PROJECT")') == {"project": "other"}
    assert provider("tavily", 'project = env("UNSET_PROJECT")') == provider("tavily", "project = null") == {}


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ('x = "SECRET', "not closed"),
        ("x = tvly-SECRET", "stray character"),
        ("x = “SECRET”", "straight quotes"),
        ("timeout { value = 20s }", "no unit"),
        ('provider "bocha" { api_key = "SECRET"\n\n', "no closing `}`"),
        ('x = ["SECRET" "b"]', "expected `,` or `]`"),
        ('provider "bocha" { api_key =\n summary = true }', "expected a value"),
        ('"SECRET"', "expected a name"),
        ("SECRET\n\nx = 1", "expected `=` or `{`"),
        ("}", "expected a name"),
        ("x = 1e999", "too large"),
        ("x = " + "[" * 5000, "nested more than 64"),
        ("x {" * 5000, "nested more than 64"),
        ("timeout { value = 0 }", "`value` must be a number above 0"),
        ("timeout {} timeout {}", "already has a block"),
        ("ranking { native_relevance_weight = 2 }", "from 0 to 1"),
        ("ranking { rrf_constant = 2 }", "did you mean `rrf_rank_constant`?"),
        ('engine "ddg" {} engine "duckduckgo" {}', "`duckduckgo` already has a block"),
        ('engine "tavily" {} provider "tavily" {}', "`tavily` already has a block"),
        ('engine "ddg" { enabled = "SECRET" }', "true or false"),
        ('engine "g" {}', "set enabled = false, or use `serper`"),
        ('provider "doubao" {}', "no `doubao` source"),
        ('provider "SECRET-0123456789" {}', "`sourcefold sources` lists them"),
        ('provider "tavilly" {}', "did you mean `tavily`?"),
        ("provider {}", "one name in quotes"),
        ('provider "bocha" { count = 5 }', "`max_results`"),
        ('provider "bocha" { retry {} }', "holds no blocks"),
        ('provider "bocha" { api_key = "" }', "not empty"),
        ('provider "bocha" { api_key = env("tvly-SECRET") }', 'env("NAME")'),
        ('provider "bocha" { endpoint = env("SECRET") }', "http or https URL"),
        ('provider "bocha" { max_results = 2.5 }', "whole number from 1 to 50"),
        ('provider "tavily" { topic = "SECRET" }', "one of general, news, finance"),
        ('provider "tavily" { start_date = "SECRET" }', "YYYY-MM-DD"),
        ('provider "tavily" { max_results = 0 }', "use 1"),
        ('provider "tavily" { topic = news country = "SECRET" }', "`country` works only with"),
        ('provider "tavily" { include_domains = ["https://SECRET/"] }', "bare domains"),
        ('provider "tencent" { max_results = 15 }', "10, 20, 30, 40 or 50"),
        ('provider "anysearch" { domain = code }', "add a `sub_domain`"),
        ('provider "anysearch" { domain = legal sub_domain = "code.SECRET" }', "needs a `domain`"),
        ('provider "anysearch" { sub_domain_params = { a = env("SECRET") } }', "credentials only"),
    ],
    ids=lambda text: text[:40],
)
def test_an_error_gives_the_line_and_the_cause_but_no_value(text, says):
    with pytest.raises(ConfigError, match=r"^line 3: ") as raised:
        acl_to_mapping("# one\n\n" + text)
    assert says in str(raised.value)
    assert "secret" not in str(raised.value).lower()


def test_a_huge_file_is_refused():
    with pytest.raises(ConfigError, match="1 MiB"):
        acl_to_mapping("#" * (1024 * 1024 + 1))


def test_a_bare_timeout_is_honoured_unless_a_block_sets_one(caplog):
    assert (acl_to_mapping("timeout = 20"), caplog.text) == ({"timeout": 20}, "")
    assert acl_to_mapping("timeout = 20 timeout { value = 5 }") == {"timeout": 5}
    assert "also set by a block" in caplog.text


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ('provder "tavily" { api_key = "SECRET" }', "did you mean `provider`?"),
        ('engine "ddg" { enabeld = false }', "did you mean `enabled`?"),
        ("timeout { seconds = 20 }", "choose from value"),
        ('api_key = "SECRET"', "`api_key` is outside any block"),
    ],
)
def test_what_a3s_silently_ignores_gets_a_warning(caplog, text, says):
    acl_to_mapping("\n" + text)
    [warning] = caplog.messages
    assert "line 2" in warning and says in warning and "SECRET" not in warning


PIECES = ["provider", '"tavily"', "engine", "api_key", "topic", "weight", "env", "null", "1", *'{}[]()=,"\n']


@given(
    st.lists(st.sampled_from(PIECES), max_size=8),
    st.sampled_from(["{}", 'provider "tavily" {{ topic = {} }}']),
)
def test_any_text_gives_a_mapping_or_an_error_with_a_line(pieces, frame):
    try:
        assert isinstance(acl_to_mapping(frame.format(" ".join(pieces))), dict)
    except ConfigError as error:
        assert str(error).startswith("line ")


def search(cli, tmp_path, text, **options):
    path = tmp_path / "search.acl"
    path.write_text(text, encoding="utf-8")
    return cli("tide", "--config", path, "--format", "json", **options)


@pytest.mark.parametrize(
    ("attribute", "authorization"),
    [("", "Bearer usual"), ('api_key = env("OTHER")', "Bearer other"), ("api_key = null", None)],
)
def test_a_search_by_an_acl_file(cli, server, tmp_path, attribute, authorization):
    endpoint = server.route("/search", {"results": [{"url": "https://a.org/"}], "answer": "Twice a day."})
    text = SAMPLE[: SAMPLE.index("engine")] + (
        f'provider "tavily" {{ endpoint = "{endpoint}" max_results = 3 include_answer = basic {attribute}'
        ' start_date = "2026-01-05" max_response_bytes = 1e6 }'
    )
    done = search(cli, tmp_path, text, env={"TAVILY_API_KEY": "usual", "OTHER": "other"})
    assert done.returncode == 0, done.stderr
    [request] = server.requests
    assert request.headers.get("authorization") == authorization
    assert request.json == {
        "query": "tide",
        "max_results": 3,
        "include_answer": "basic",
        "start_date": "2026-01-05",
        "filter_by_published_date": True,
    }
    assert "Twice a day." in done.stdout


def test_the_command_shows_warnings_and_errors(cli, tmp_path):
    done = search(cli, tmp_path, 'cache { }\nprovider "bocha" { summary = "SECRET" }')
    assert (done.returncode, done.stdout) == (2, "")
    assert "unknown block `cache`" in done.stderr
    assert "line 2: `summary`" in done.stderr
    assert "SECRET" not in done.stderr
