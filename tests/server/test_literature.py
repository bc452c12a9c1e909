import json

from sourcefold import Report
from support.catalogues import Catalogues, Paper
from support.server import HANG

GRAPH = [Paper(1), Paper(2, cites=[1]), Paper(3, cites=[1, 2])]


def test_each_route_answers_within_its_limits_and_keeps_what_came_in_time(server, serve):
    services = Catalogues(server, GRAPH)
    served = serve(services.config())

    def post(path, **body):
        return served.http.post(f"/v1/{path}", json=body).json()

    def titles(report):
        return [work["title"] for work in report["results"]]

    first, second, third = GRAPH
    found = post("lookup", ids=[third.doi, "10.5555/none", first.doi])
    assert titles(found) == [third.title, first.title]
    assert [each["status"] for each in found["lookups"]] == ["found", "not_found", "found"]
    assert titles(post("references", ids=[second.doi])) == [first.title]
    assert post("audit", references=first.doi)["references"][0]["verdict"] == "confirmed"
    assert len(post("audit", references=[first.doi, second.doi])["references"]) == 2
    assert len(post("lookup", ids=[first.doi], ask_all=True)["results"][0]["sources"]) > 1
    many = " ".join(f"PMID:{number}" for number in range(1, 13))
    assert post("search", query=many, sources=["pubmed"])["query"]["limit"] == 12
    unknown = Report.from_json(json.dumps(post("citations", ids=["10.5555/none"]))).context()
    assert ("Note: Not found in " in unknown, unknown.count("no record of any seed")) == (True, 1)
    assert "the most is 1,000" in post("lookup", ids=["1\n" * 1001])["error"]
    assert "more than 200 references" in post("audit", references="Nu, N. (2020). Otters.\n" * 201)["error"]

    services.faults["crossref"] = services.faults["pubmed"] = lambda seen: HANG
    late = post("audit", references=f"{first.doi}\nNu, N. (2020). Otters at sea. Notes.", timeout=3)
    assert [each["verdict"] for each in late["references"]] == ["confirmed", "unchecked"]
    cut = post("citations", ids=[second.doi], sources=["openalex", "pubmed"], timeout=2)
    assert (cut["status"], titles(cut)) == ("partial", [third.title])
