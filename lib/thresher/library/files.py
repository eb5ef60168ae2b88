"""The pictures and attachments of published articles, kept so that they outlive their sites."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import timedelta
from hashlib import sha256
from typing import Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, insert, select, update

from thresher.library.body import pictures_in, with_addresses
from thresher.library.content import Content
from thresher.library.database import Database, chunks
from thresher.library.outbox import add_event
from thresher.library.schema import ARTICLES, FILE_CONTENTS, FILES, now
from thresher.web.urls import url_id

STORED = "/stored/"  # the start of a stored file's address, on the console
_COLUMN, _ARTICLE = FILES.c, ARTICLES.c


class File(NamedTuple):
    url: str
    kind: str  # picture or attachment
    name: str
    path: str | None = None  # once it is stored
    problem: str | None = None  # why the last try failed

    @property
    def status(self) -> Literal["stored", "missing", "waiting"]:
        return "stored" if self.path else "missing" if self.problem else "waiting"

    def described(self) -> dict[str, str | None]:
        return self._asdict() | {"status": self.status}


class DueFile(NamedTuple):
    article: str
    url: str
    kind: str
    failures: int


class Files:
    def __init__(self, database: Database) -> None:
        self._database = database

    def due(self) -> list[DueFile]:
        """Those of published articles that should be requested now."""
        query = (
            select(_ARTICLE.url, _COLUMN.url, _COLUMN.kind, _COLUMN.failures)
            .join_from(FILES, ARTICLES)
            .where(_COLUMN.due_at <= now(), _ARTICLE.status == "published")
            .order_by(_COLUMN.due_at, _COLUMN.position)
        )
        with self._database.reading() as connection:
            return [DueFile(*row) for row in connection.execute(query)]

    def store(self, file: DueFile, content: bytes, media_type: str, suffix: str) -> None:
        """Keep the bytes, and point the article's copy to them. Equal files are kept once."""
        path, key = f"{STORED}{sha256(content).hexdigest()}{suffix}", url_id(file.article)
        with self._database.writing() as connection:
            stored = update(FILES).where(_is(file), _COLUMN.path.is_(None)).values(path=path, problem=None, due_at=None)
            if not connection.execute(stored).rowcount:  # the editor has taken it out meanwhile
                return
            if not connection.scalar(select(FILE_CONTENTS.c.path).where(FILE_CONTENTS.c.path == path)):
                connection.execute(insert(FILE_CONTENTS), {"path": path, "media_type": media_type, "content": content})
            this = _ARTICLE.url_id == key
            html, source = connection.execute(select(_ARTICLE.html, _ARTICLE.source_html).where(this)).one()
            connection.execute(update(ARTICLES).where(this), html_columns(connection, key, source or html))
            add_event(connection, "stored", key)

    def fail(self, file: DueFile, problem: str, seconds_to_retry: float | None) -> None:
        due_at = None if seconds_to_retry is None else now() + timedelta(seconds=seconds_to_retry)
        with self._database.writing() as connection:
            this = update(FILES).where(_is(file), _COLUMN.path.is_(None))
            connection.execute(this.values(problem=problem, failures=file.failures + 1, due_at=due_at))

    def retry(self, article: str) -> int:
        """Make an article's missing files due. Returns how many there are."""
        missing = update(FILES).where(_COLUMN.url_id == url_id(article), _COLUMN.problem.is_not(None))
        with self._database.writing() as connection:
            return connection.execute(missing.values(problem=None, failures=0, due_at=now())).rowcount

    def read(self, path: str) -> tuple[bytes, str] | None:
        """The bytes and the media type."""
        query = select(FILE_CONTENTS.c.content, FILE_CONTENTS.c.media_type).where(FILE_CONTENTS.c.path == path)
        with self._database.reading() as connection:
            row = connection.execute(query).first()
        return (row.content, row.media_type) if row else None


def files_in(content: Content) -> list[File]:
    attachments = {it["url"]: File(it["url"], "attachment", it["name"]) for it in content.attachments}
    pictures = {url: File(url, "picture", name) for url, name in pictures_in(content.html).items()}
    return list((attachments | pictures).values())


def files_of(connection: Connection, keys: Iterable[int]) -> dict[int, list[File]]:
    """By each article's `url_id`."""
    files = defaultdict(list)
    query = select(_COLUMN.url_id, *(_COLUMN[name] for name in File._fields)).where(_COLUMN.position.is_not(None))
    for chosen in chunks(keys):
        for key, *file in connection.execute(query.where(_COLUMN.url_id.in_(chosen)).order_by(_COLUMN.position)):
            files[key].append(File(*file))
    return files


def list_files(connection: Connection, key: int, content: Content) -> None:
    """Note what a published article now holds. A stored file that it drops is kept, as its site may have lost it."""
    own = _COLUMN.url_id == key
    known = set(connection.scalars(select(_COLUMN.file_id).where(own)))
    connection.execute(update(FILES).where(own).values(position=None))
    for position, file in enumerate(files_in(content)):
        file_id, values = url_id(file.url), {"position": position, "kind": file.kind, "name": file.name}
        if file_id in known:
            connection.execute(update(FILES).where(own, _COLUMN.file_id == file_id), values)
        else:
            new = {"url_id": key, "file_id": file_id, "url": file.url, "failures": 0, "due_at": now()}
            connection.execute(insert(FILES), values | new)
    connection.execute(delete(FILES).where(own, _COLUMN.position.is_(None), _COLUMN.path.is_(None)))


def pointing_to(files: Iterable[File], html: str) -> str:
    """With the addresses of those that are stored in place of their sites'."""
    return with_addresses(html, {file.url: file.path for file in files if file.path})


def html_columns(connection: Connection, key: int, source: str) -> dict[str, str | None]:
    html = pointing_to(files_of(connection, [key])[key], source)
    return {"html": html, "source_html": None if html == source else source}


def _is(file: DueFile) -> ColumnElement[bool]:
    return (_COLUMN.url_id == url_id(file.article)) & (_COLUMN.file_id == url_id(file.url))
