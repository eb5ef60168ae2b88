"""A webhook, as Standard Webhooks describes it."""

import json
from uuid import uuid4

from standardwebhooks import Webhook

from thresher.delivery.destinations import Destination
from thresher.delivery.kinds.http import HttpClient
from thresher.delivery.kinds.sender import Event, Sender
from thresher.errors import ThresherError
from thresher.library.outbox import Delivery
from thresher.library.schema import now


class WebhookSender(Sender):
    def __init__(self, destination: Destination) -> None:
        secret = destination.secret()
        try:
            self._signer = Webhook(secret) if secret else None
        except Exception:  # the library's errors have no common class
            raise ThresherError("a webhook's secret must be Base64, as `openssl rand -base64 32` gives") from None
        self._url, self._http = destination.url, HttpClient(destination)

    def send(self, event: Event) -> Delivery:
        self._post(event.id, event.body)
        return Delivery(is_published=event.name != "withdrawn")

    def test(self) -> None:
        event_id = str(uuid4())
        self._post(event_id, {"id": event_id, "event": "test", "article": None})

    def close(self) -> None:
        self._http.close()

    def _post(self, event_id: str, body: object) -> None:
        text, moment = json.dumps(body, ensure_ascii=False), now()
        headers = {"webhook-id": event_id, "webhook-timestamp": str(int(moment.timestamp()))}
        headers |= {"webhook-signature": self._signer.sign(event_id, moment, text)} if self._signer else {}
        headers |= {"Content-Type": "application/json"}
        self._http.request("POST", self._url, data=text.encode(), headers=headers).require_success()
