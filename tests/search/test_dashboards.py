import json
from email import message_from_bytes

import pytest
from click.testing import CliRunner

from tests.search.pages import PAGES, make_workspace
from tests.support.server import Reply, Server, redirect
from thresher.cli.dashboards import dashboards
from thresher.errors import ThresherError
from thresher.search.alias import Alias
from thresher.search.dashboards import saved_objects
from thresher.search.document import RoundFigures
from thresher.search.index import Index
from thresher.topic.segmenter import Segmenter

OBJECTS = {item["id"]: item for item in saved_objects(Alias("thresher"))}
IMPORT = "/api/saved_objects/_import?overwrite=true"
ROUNDS = [RoundFigures(1, 1.7e9, 10, 8, 0, 2, 4, 3, 2, 5.0), RoundFigures(2, 1.7e9, 6, 0, 6, 0, 0, 0, 1, 2.0)]
# For each panel, every bucket with its metrics.
SHOWN = {
    "over-time": [("2023", 12), ("2024", 2)],
    "relevance": [(0, 13), (0.8, 1)],
    "by-site": [("a.test", 12), ("b.test", 1), ("c.test", 1)],
    "by-category": [("kind: 新闻", 2), ("industry: 港口", 1), ("kind: 政策", 1)],
    "outcomes": [(1, 8, 0, 2), (2, 0, 6, 0)],
    "harvest": [(1, 0.75), (2, None)],
    "speed": [(1, 2), (2, 3)],
    "hosts": [(1, 2), (2, 1)],
}


@pytest.fixture(scope="module")
def search(searcher, connection):
    """Search a saved object's index pattern, over the dashboard's span of time."""
    index = Index(connection.address, "thresher", Segmenter())
    index.put_rounds(ROUNDS)
    index.put_rounds(ROUNDS)

    def send(item, body):
        pattern = OBJECTS[item["references"][0]["id"]]["attributes"]
        span = {"lte": OBJECTS["thresher.overview"]["attributes"]["timeTo"]}
        with connection.client() as client:
            query = {"range": {pattern["timeFieldName"]: span}}
            return client.search(index=pattern["title"], body={"query": query} | body)

    return send


def bucket_aggregation(kind, params):
    options = {
        "terms": {"size": params.get("size")},
        "histogram": {"interval": params.get("interval")},
        "date_histogram": {"calendar_interval": "year", "format": "yyyy"},  # Dashboards picks one to suit the span
    }
    return {kind: {"field": params["field"], "min_doc_count": 1} | options[kind]}


@pytest.mark.parametrize("panel", [key for key, item in OBJECTS.items() if item["type"] == "visualization"])
def test_each_panels_query_gives_the_right_figures(search, panel):
    state = json.loads(OBJECTS[panel]["attributes"]["visState"])
    *metrics, bucket = state["aggs"]
    assert [series["data"]["id"] for series in state["params"]["seriesParams"]] == [metric["id"] for metric in metrics]
    inner = {it["id"]: {it["type"]: {"field": it["params"]["field"]}} for it in metrics if it["type"] != "count"}
    aggregation = bucket_aggregation(bucket["type"], bucket["params"]) | {"aggs": inner}
    buckets = search(OBJECTS[panel], {"aggs": {"panel": aggregation}})["aggregations"]["panel"]["buckets"]
    rows = [
        (row.get("key_as_string", row["key"]), *([row[key]["value"] for key in inner] or [row["doc_count"]]))
        for row in buckets
    ]
    assert rows == [pytest.approx(row) for row in SHOWN[panel.removeprefix("thresher.")]]


def test_the_saved_search_lists_the_articles(search):
    item = OBJECTS["thresher.articles"]
    body = {"sort": [dict([order]) for order in item["attributes"]["sort"]], "_source": item["attributes"]["columns"]}
    newest = search(item, body)["hits"]["hits"][0]["_source"]
    assert (newest["title"], set(newest)) == (PAGES["port"].title, set(item["attributes"]["columns"]))


def test_every_reference_resolves():
    for item in OBJECTS.values():
        attributes = item["attributes"]
        source = json.loads(attributes.get("kibanaSavedObjectMeta", {}).get("searchSourceJSON", "{}"))
        used = [panel["panelRefName"] for panel in json.loads(attributes.get("panelsJSON", "[]"))]
        assert [*used, *filter(None, [source.get("indexRefName")])] == [it["name"] for it in item["references"]]
        assert all(OBJECTS[it["id"]]["type"] == it["type"] for it in item["references"])


def test_the_command_imports_the_objects_under_the_workspaces_alias(tmp_path):
    make_workspace(tmp_path).settings_file.write_text('search.index = "ports"')
    with Server({IMPORT: '{"success": true}'}) as server:
        result = CliRunner().invoke(dashboards, [server.url("/"), "--workspace", str(tmp_path)])
    assert result.output == server.url("/app/dashboards#/view/ports.overview\n")
    (request,) = server.requests
    head = f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode()
    (file,) = message_from_bytes(head + request.body).get_payload()
    assert request.headers["osd-xsrf"] and file.get_filename().endswith(".ndjson")
    assert "thresher" not in file.get_payload()
    sent = [json.loads(line) for line in file.get_payload().splitlines()]
    assert [it["attributes"]["title"] for it in sent if it["type"] == "index-pattern"] == ["ports", "ports.rounds"]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Reply('{"success": false, "errors": [{"id": "a", "error": {"type": "conflict"}}]}'), "refused a (conflict)"),
        (Reply("", 401), "refused the login"),
        (Reply('{"error": "no handler found"}', 400), "not of OpenSearch"),
        (redirect("/login", 302), "answered 302"),
    ],
)
def test_a_failed_import_is_reported(reply, message):
    with Server({IMPORT: reply}) as server:
        error = CliRunner().invoke(dashboards, [server.origin]).exception
    assert isinstance(error, ThresherError) and message in str(error)
