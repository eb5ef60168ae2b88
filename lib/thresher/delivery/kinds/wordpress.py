"""WordPress, where an article is one post for good.

Its API has no key that makes a request safe to repeat. So each post and file has a slug that follows from what it is,
and is looked for before it is made. A post starts as an empty draft: a request that is cut short, and lands after the
next one has looked, can then double nothing that readers see.
"""

from hashlib import sha256
from pathlib import PurePosixPath
from typing import Any

from thresher.delivery.destinations import Destination
from thresher.delivery.kinds.sender import Event, RefusedError, Sender, UnavailableError
from thresher.delivery.kinds.wordpress_api import WordPressApi
from thresher.delivery.kinds.wordpress_content import as_text, post_content
from thresher.library.outbox import Delivery
from thresher.messages import joined, msg

Post = dict[str, Any]

_SHOWN = {"context": "edit", "_fields": "id,status,link,slug,content.raw"}
_STATUSES = "publish,future,draft,pending,private,trash"
_SLUG_ENDINGS = ("", "-2", "-3", "__trashed")  # as WordPress changes a slug that is taken, or in the trash
_TAKEN_DOWN = msg("its post was deleted or taken down in WordPress, and comes back only if you send it again")


class WordPressSender(Sender):
    is_mirror = True

    def __init__(self, destination: Destination) -> None:
        self._api, self._language = WordPressApi(destination), destination.language
        self._is_logged_in = False

    def send(self, event: Event) -> Delivery:
        if not self._is_logged_in:
            self._api.require_login()
            self._is_logged_in = True
        slug = "thresher-" + sha256(event.payload["url"].encode()).hexdigest()[:16]
        memory = event.former.memory or {}
        post = self._find(slug, memory.get("post"))
        is_up = post is not None and post["status"] not in ("draft", "pending", "trash")
        if event.name == "withdrawn":
            if post and post["status"] != "trash":
                self._api.call("POST", f"posts/{post['id']}", _SHOWN, json={"status": "draft"})
            return Delivery(False, memory)
        if event.name == "updated" and not is_up and memory.get("site") == self._api.site:
            return Delivery(True, memory, note=_TAKEN_DOWN)
        notes: list[str] = []
        values = self._values(event, slug, notes) | ({} if is_up else {"status": "publish"})
        draft = {"status": "draft", "slug": slug, "content": _marker(slug)}
        post = post or self._api.call("POST", "posts", _SHOWN, json=draft)
        post = self._api.call("POST", f"posts/{post['id']}", _SHOWN, json=values)
        note = joined(msg("; "), notes) if notes else None
        return Delivery(True, {"site": self._api.site, "post": post["id"]}, post["link"], note)

    def test(self) -> None:
        user = self._api.call("GET", "users/me", {"context": "edit"})
        if not user.get("capabilities", {}).get("publish_posts"):
            raise UnavailableError("this WordPress user may not publish: give it the role Editor")

    def close(self) -> None:
        self._api.close()

    def _find(self, slug: str, known: int | None) -> Post | None:
        """An id alone proves nothing, as the address may now lead to another site."""
        slugs = ",".join(slug + ending for ending in _SLUG_ENDINGS)
        posts: list[Post] = self._api.call("GET", "posts", _SHOWN | {"slug": slugs, "status": _STATUSES})
        if known and all(post["id"] != known for post in posts):  # its slug may have been changed by hand
            answer = self._api.request("GET", f"posts/{known}", _SHOWN)
            if answer.status not in (403, 404):
                answer.require_success()
                posts += [answer.json] if slug in answer.json["content"]["raw"] else []
        posts.sort(key=lambda post: (post["id"] != known, _is_empty(post, slug), post["id"]))
        for surplus in (post for post in posts[1:] if _is_empty(post, slug)):
            self._api.call("DELETE", f"posts/{surplus['id']}", {"force": "true"})
        return posts[0] if posts else None

    def _values(self, event: Event, slug: str, notes: list[str]) -> Post:
        article = event.payload
        uploaded = {it["url"]: url for it in article["files"] if it["path"] and (url := self._upload(event, it, notes))}
        content = post_content(article, uploaded, self._language)
        return {
            "title": as_text(article["title"] or ""),
            "excerpt": as_text(article["summary"] or ""),
            "content": f"<!-- wp:html -->{_marker(slug)}{content}<!-- /wp:html -->",
            "categories": self._terms("categories", list(article["categories"].values()), notes),
            "tags": self._terms("tags", article["tags"], notes),
        }

    def _terms(self, taxonomy: str, names: list[str], notes: list[str]) -> list[int]:
        terms = {name: self._api.term(taxonomy, name) for name in names}
        if lacking := [name for name, term in terms.items() if term is None]:
            notes.append(msg("WordPress did not let this user add {names}", names=", ".join(lacking)))
        return [term for term in terms.values() if term]

    def _upload(self, event: Event, file: dict[str, str], notes: list[str]) -> str | None:
        """Its address in WordPress. A file that is refused keeps its source's, and the post goes without it."""
        path = PurePosixPath(file["path"])
        slug, shown = f"thresher-file-{path.stem[:24]}", {"_fields": "source_url"}
        found = self._api.call("GET", "media", shown | {"slug": slug})
        if not found and (stored := event.read_file(file["path"])):
            name = file["name"] or file["url"].partition("?")[0].rpartition("/")[2]
            headers = {"Content-Type": stored[1], "Content-Disposition": f'attachment; filename="{slug}{path.suffix}"'}
            query = shown | {"slug": slug, "title": as_text(name[:100])}
            try:
                found = [self._api.call("POST", "media", query, data=stored[0], headers=headers)]
            except RefusedError as error:
                notes.append(msg("{name} links to its source, as {error}", name=name[:100], error=error))
        return found[0]["source_url"] if found else None


def _marker(slug: str) -> str:
    return f"<!-- {slug} -->"


def _is_empty(post: Post, slug: str) -> bool:
    return bool(post["status"] == "draft" and post["content"]["raw"] == _marker(slug))
