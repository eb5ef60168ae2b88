"""All that a fetch task works with. The driver reads it from the workspace, and Spark carries it to the executors."""

from dataclasses import dataclass

from thresher.crawler.appraiser import Appraiser
from thresher.crawler.gate import Gate
from thresher.crawler.steering import Steering
from thresher.settings import Settings
from thresher.web.guard import AddressGuard


@dataclass
class Kit:
    settings: Settings
    guard: AddressGuard
    gate: Gate
    appraiser: Appraiser
    steering: Steering
