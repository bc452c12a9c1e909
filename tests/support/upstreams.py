"""Made-up replies in each service's form, and a configuration that sends every source to loopback."""

import json
from xml.sax.saxutils import escape

from sourcefold import adapters


def pages(name, count=6, topic="otters", **fields):
    """Distinct pages on distinct hosts."""
    return [
        {
            "title": f"{topic.title()} {name} {number}",
            "url": f"https://{name}{number}.example/{number}",
            "snippet": f"All about {topic}, by {name}.",
            **fields,
        }
        for number in range(count)
    ]


def rss(items, title="A feed"):
    tags = {"title": "title", "url": "link", "snippet": "description", "date": "pubDate", "id": "guid"}
    entries = "".join(
        "<item>"
        + "".join(f"<{tags[name]}>{escape(value)}</{tags[name]}>" for name, value in item.items())
        + "</item>"
        for item in items
    )
    return f'<rss version="2.0"><channel><title>{title}</title>{entries}</channel></rss>'


def searxng(items):
    results = [
        {
            "title": item["title"],
            "url": item["url"],
            "content": item.get("snippet", ""),
            "publishedDate": item.get("date"),
        }
        for item in items
    ]
    return {"query": "", "results": results, "answers": [], "unresponsive_engines": []}


def tavily(items):
    return {"results": [{**item, "content": item["snippet"], "score": 0.5} for item in items]}


def anysearch(items):
    return {"code": 0, "message": "success", "data": {"results": items}}


def keenable(items):
    results = [
        {
            "title": item["title"],
            "url": item["url"],
            "description": "",
            "snippet": item.get("snippet", ""),
            "acquired_at": "2018-01-02T03:04:05Z",
            **({"published_at": item["date"]} if "date" in item else {}),
        }
        for item in items
    ]
    return {"query": "", "mode": "pro", "results": results}


def tool_result(text, **fields):
    """An MCP tool's result as an event stream, after a notification."""
    messages = [
        {"method": "notifications/message", "params": {"level": "info", "data": "searching"}},
        {"id": 1, "result": {"content": [{"type": "text", "text": text}], **fields}},
    ]
    return "".join(f"event: message\ndata: {json.dumps({'jsonrpc': '2.0', **each})}\n\n" for each in messages)


def exa(items):
    """As Exa answers without a key."""
    entries = [
        f"Title: {item['title']}\nURL: {item['url']}\nPublished: {item.get('date', 'N/A')}\nAuthor: N/A\n"
        f"Highlights:\n{item.get('snippet', '')}"
        for item in items
    ]
    nothing = "No search results found. Please try a different query."
    return tool_result("\n\n---\n\n".join(entries) or nothing)


def youcom(items):
    """As You.com answers without a key."""
    web = [{"title": item["title"], "url": item["url"], "description": item.get("snippet")} for item in items]
    return tool_result(json.dumps({"results": {"web": web}, "metadata": {"search_uuid": "s-1"}}))


def wikipedia(items):
    found = [
        {"title": item["title"], "pageid": n, "snippet": item["snippet"]} for n, item in enumerate(items)
    ]
    return {"query": {"search": found}}


def arxiv(items):
    entries = "".join(
        f"<entry><id>http://arxiv.org/abs/2601.{number:05}v1</id><title>{escape(item['title'])}</title>"
        f"<summary>{escape(item['snippet'])}</summary><published>2026-01-05T00:00:00Z</published>"
        f'<category term="{item.get("category", "cs.CL")}"/></entry>'
        for number, item in enumerate(items, 1)
    )
    return f'<feed xmlns="http://www.w3.org/2005/Atom">{entries}</feed>'


def openalex(items):
    results = [
        {
            "id": f"https://openalex.org/W{number}",
            "doi": f"https://doi.org/10.5555/{number}",
            "title": item["title"],
            "publication_date": "2026-01-06",
            "type": "article",
        }
        for number, item in enumerate(items, 1)
    ]
    return {"meta": {"count": len(results)}, "results": results}


FORMS = {
    "anysearch": anysearch,
    "arxiv": arxiv,
    "bing": rss,
    "exa": exa,
    "google_news": rss,
    "keenable": keenable,
    "openalex": openalex,
    "searxng": searxng,
    "tavily": tavily,
    "wikipedia": wikipedia,
    "youcom": youcom,
}


def answer(name, count=6, topic="otters"):
    return FORMS[name](pages(name, count, topic))


def loopback_config(url, sources_settings=None, **settings):
    """Every source at `url/NAME`, unpaced and without retries, and no browser."""
    tables = {
        name: {"endpoint": f"{url}/{name}", "min_interval": 0, "retries": 0}
        for name in adapters.names()
        if name != "feeds"
    }
    for name, table in (sources_settings or {}).items():
        tables[name] = {**tables.get(name, {}), **table}
    papers = {f"{name}_endpoint": url for name in ("arxiv", "europepmc", "doi", "pmc", "pubmed")}
    return {"browser": "none", "sources": tables, **settings, "read": papers | settings.get("read", {})}


def serve(server, *names, **replies):
    """Give each of `names` a healthy answer, and the others the replies named."""
    for name, reply in {**{name: answer(name) for name in names}, **replies}.items():
        server.route(f"/{name}", *(reply if isinstance(reply, list) else [reply]))


def statuses(report):
    return {outcome.source: outcome.status for outcome in report.outcomes}
