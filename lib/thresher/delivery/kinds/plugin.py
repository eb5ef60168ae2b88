"""A kind of destination that a plugin adds."""

from copy import deepcopy
from uuid import uuid4

from thresher.delivery.destinations import Destination
from thresher.delivery.kinds.sender import Event, RefusedError, Sender, UnavailableError
from thresher.delivery.secrets import quoted
from thresher.library.outbox import Delivery
from thresher.plugins.plugin import FAILURES, Plugin


class PluginSender(Sender):
    def __init__(self, destination: Destination, plugin: Plugin) -> None:
        self._destination, self._plugin = destination, plugin
        self._table = {**destination.table, "secret": destination.secret()}

    def send(self, event: Event) -> Delivery:
        return Delivery(is_published=event.name != "withdrawn", link=self._deliver(event.body))

    def test(self) -> None:
        self._deliver({"id": str(uuid4()), "event": "test", "article": None})

    def _deliver(self, body: object) -> str | None:
        try:
            link = self._plugin.instance.deliver(body, deepcopy(self._table))
        except FAILURES as error:
            failure = UnavailableError if isinstance(error, ConnectionError | TimeoutError) else RefusedError
            words = quoted(f"{type(error).__name__}: {error}", self._destination)
            raise failure("plugin {name} failed: {cause}", name=self._plugin.name, cause=words) from None
        return link if isinstance(link, str) else None
