"""A workspace with a library, in which tests publish as the console does."""

import json
from contextlib import contextmanager

import tomlkit

from tests.support.server import Reply, Server
from tests.support.workspaces import make_workspace
from thresher import Workspace
from thresher.library.content import Content
from thresher.library.database import Database
from thresher.library.reviews import Review, Reviews

SECRET = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"


def url_of(number):
    return f"http://port.example/{number}"


class Editor:
    def __init__(self, folder):
        self.folder, self.database = folder, Database(folder.library_url)
        self.reviews = Reviews(self.database)

    def configure(self, *destinations):
        self.folder.destinations_file.write_text(tomlkit.dumps({"destination": destinations}), encoding="utf-8")

    def publish(self, *numbers, **content):
        held = self.reviews.at(map(url_of, numbers))
        self.reviews.save(
            (held.get(url_of(n)) or Review.untouched(url_of(n), _content(n, content))).decide("published")
            for n in numbers
        )

    def correct(self, number, **typed):
        self.reviews.save([self.review(number).correct(typed)])

    def withdraw(self, number):
        self.reviews.save([self.review(number).decide("pending")])

    def review(self, number):
        return self.reviews.at([url_of(number)])[url_of(number)]

    def deliver(self, **options):
        """The first destination's report."""
        return next(iter(Workspace(self.folder.root).deliver(**options)), None)


def _content(number, given):
    return Content(**{"title": f"港口{number}", "text": "集装箱吞吐量增长。", "given_tags": []} | given)


@contextmanager
def editor_in(folder, library_url="", settings=None):
    editor = Editor(make_workspace(folder, ["http://port.example/"], {"library.url": library_url} | (settings or {})))
    with editor.database:
        yield editor


class Receiver(Server):
    """A webhook's other end. `refusal` gives its answer to a body that it does not take."""

    def __init__(self):
        super().__init__(default=self._answer)
        self.accepted, self.refusal = [], lambda body: None

    def _answer(self, request):
        if refused := self.refusal(body := json.loads(request.body or "{}")):
            return refused
        self.accepted.append(body)
        return Reply("{}")

    def destination(self, name="portal", path="/hook", **more):
        return {"name": name, "kind": "webhook", "url": self.url(path)} | more

    @property
    def events(self):
        return [(body["event"], body["article"]["title"]) for body in self.accepted]
