from contextlib import closing

from thresher.settings import Fetch
from thresher.web.client import Client
from thresher.web.guard import AddressGuard


def loopback_client(**settings):
    """For a `with` block: a client that can reach 127.0.0.1 and nothing else."""
    return closing(Client(Fetch(**settings), AddressGuard(["127.0.0.1"], [])))
