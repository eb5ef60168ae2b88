"""The sender for a destination."""

from contextlib import closing

from thresher.delivery.destinations import NOTIFY, Destination
from thresher.delivery.kinds.plugin import PluginSender
from thresher.delivery.kinds.sender import Sender
from thresher.delivery.kinds.webhook import WebhookSender
from thresher.delivery.kinds.wordpress import WordPressSender
from thresher.plugins.loading import Plugins
from thresher.workspace import WorkspaceFolder


def open_sender(destination: Destination, workspace: WorkspaceFolder) -> closing[Sender]:
    if destination.kind == NOTIFY:
        from thresher.delivery.kinds.notify import NotifySender

        return closing(NotifySender(destination))
    if built_in := {"webhook": WebhookSender, "wordpress": WordPressSender}.get(destination.kind):
        return closing(built_in(destination))
    return closing(PluginSender(destination, Plugins.load(workspace).destination_kinds[destination.kind]))
