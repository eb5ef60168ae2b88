"""Every file of a sample site, ready to be served."""

from collections.abc import Iterator, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

import docx
from jinja2 import Environment, FileSystemLoader

from thresher.demo.content import Article, Section, Site

_PER_LIST = 5
_DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
_ROBOTS = b"User-agent: *\nDisallow: /admin/\n"
_REPRINT_NOTE = "免责声明：本文转载自{source}，版权归原作者所有，不代表本站观点。"
_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"), autoescape=True, trim_blocks=True
)


class File(NamedTuple):
    content_type: str
    content: bytes


View = tuple[str, dict[str, Any]]  # a page's path, and the values for its template


def site_files(site: Site, sites: Sequence[Site]) -> dict[str, File]:
    """The site's files by path."""
    frame = _TEMPLATES.get_template(f"{site.layout}.html")
    codec = "utf-8" if site.charset == "utf-8" else "gbk"  # as on real sites, `gb2312` stands for GBK
    files = {
        path: File("text/html", frame.render(values, site=site, sites=sites).encode(codec))
        for path, values in _views(site)
    }
    for article in (article for section in site.sections for article in section.articles if article.attached):
        files[article.url.removeprefix(site.origin)] = _word_file(article)
    return files | {"/robots.txt": File("text/plain", _ROBOTS)}


def _views(site: Site) -> Iterator[View]:
    yield "/", {"view": "home.html", "title": "首页"}
    if site.companies:
        yield "/members.html", {"view": "members.html", "title": "港口物流会员企业名录"}
    for section in site.sections:
        yield from _list_views(section)
        for article, following in zip(section.articles, [*section.articles[1:], None], strict=True):
            if not article.attached:
                attachment = following if following and following.attached else None
                for path, values in _article_views(article, article.url.removeprefix(site.origin)):
                    yield path, values | {"section": section, "attachment": attachment}


def _list_views(section: Section) -> Iterator[View]:
    parts = _in_parts(section.listed, _PER_LIST)
    pages = [f"/{section.path}/" + (f"index_{at}.html" if at else "") for at in range(len(parts))]
    shared = {"view": "section.html", "title": section.name, "section": section, "pages": pages}
    for at, listed in enumerate(parts):
        yield pages[at], shared | {"at": at, "listed": listed}
    yield f"/{section.path}/index.html", shared | {"at": 0, "listed": parts[0]}


def _article_views(article: Article, path: str) -> Iterator[View]:
    paragraphs = article.text.split("\n") + [_REPRINT_NOTE.format(source=article.source)] * article.reprint
    parts = _in_parts(paragraphs, article.paragraphs_per_page or len(paragraphs))
    pages = [path.replace(".html", f"_{at + 1}.html") if at else path for at in range(len(parts))]
    shared = {"view": "article.html", "title": article.title, "article": article, "pages": pages}
    for at, part in enumerate(parts):
        yield pages[at], shared | {"at": at, "paragraphs": part}


def _in_parts(items: Sequence[object], size: int) -> list[Sequence[object]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def _word_file(article: Article) -> File:
    word = docx.Document()
    word.core_properties.title = article.title
    for paragraph in article.text.split("\n"):
        word.add_paragraph(paragraph)
    word.save(content := BytesIO())
    return File(_DOCX, content.getvalue())
