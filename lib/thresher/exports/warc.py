"""The stored bytes of pages, as a WARC file."""

from datetime import UTC, datetime
from importlib.metadata import version
from io import BytesIO
from typing import IO

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from thresher.tables.articles import chosen
from thresher.tables.store import Store
from thresher.web.render import is_rendered

_ABOUT = (
    "A response's body is as the server sent it, decompressed. Of its headers, only Content-Type is kept. "
    "A resource is a page as a browser rendered it."
)


def write_warc(stream: IO[bytes], store: Store, off_topic_too: bool, since: datetime | None, gzip: bool) -> int:
    """A record for each current article and each of its later parts. Returns how many."""
    writer = WARCWriter(stream, gzip=gzip, warc_version="1.1")
    about = {"software": f"Thresher {version('thresher')}", "format": "WARC File Format 1.1", "description": _ABOUT}
    writer.write_record(writer.create_warcinfo_record("", about))
    wanted = f"SELECT url FROM articles WHERE {chosen(off_topic_too, since)}"
    pointers = store.rows(f"SELECT id, round FROM entries WHERE coalesce(part_of, url) IN ({wanted})")
    current, written = {(it["id"], it["round"]) for it in pointers}, 0
    for page in store.rows("SELECT id, round, url, fetched_at, content_type, raw FROM segments"):
        if (page["id"], page["round"]) not in current:  # a join would hold every body in memory
            continue
        body = page["raw"] or b""
        headers = [("Content-Length", str(len(body)))]
        if content_type := "".join(c for c in page["content_type"] or "" if " " <= c <= "~"):
            headers.append(("Content-Type", content_type))
        rendered = is_rendered(content_type, body)
        record = writer.create_warc_record(
            page["url"],
            "resource" if rendered else "response",
            BytesIO(body),
            len(body),
            warc_content_type=content_type if rendered else "",
            warc_headers_dict={"WARC-Date": f"{datetime.fromtimestamp(page['fetched_at'], UTC):%Y-%m-%dT%H:%M:%SZ}"},
            http_headers=None if rendered else StatusAndHeaders("200 OK", headers, protocol="HTTP/1.1"),
        )
        writer.write_record(record)
        written += 1
    return written
