"""What each outcome of a request does to a URL's entry."""

from thresher.messages import N_
from thresher.settings import DAY, Settings
from thresher.tables.schemas import Entry, Reason, Status
from thresher.web.revisit import FIRST_RETRY, back_off, first_interval, next_interval

LONGEST_SLOWDOWN = 600.0  # a site that only says "too many requests" is up, and its limits count in minutes
_LONGEST_DENIAL = 7 * DAY
# The columns that go with an entry's content. `signature` stays, so that the text is known at a new address.
CONTENT = (
    "round", "kind", "etag", "last_modified", "sketch", "bands", "precedence", "copy_of", "part_of",
    "score", "relevant", "confidence", "categories", "attachments", "abridged",
)  # fmt: skip


def fetched(entry: Entry, now: float, settings: Settings, *, changed: bool, worth: float) -> None:
    """The page answered, with content or with 304. `worth` is its relevance, or that of the new links on it."""
    leads_on, limits = entry.kind != "article", settings.revisit
    is_useful = worth >= 0.5 or (leads_on and entry.role in ("seed", "feed"))
    longest = max(DAY, limits.shortest) if entry.depth == 0 else limits.longest
    if entry.interval is None:
        entry.interval = min(first_interval(leads_on, is_useful, limits), longest)
    # That a page is unchanged before it is due, as a witness is, says nothing.
    elif not entry.fixed_interval and entry.fetched_at is not None and (changed or (entry.next_fetch or 0.0) <= now):
        entry.interval = min(
            next_interval(entry.interval, changed, changed and leads_on and worth > 0, limits), longest
        )
    entry.status, entry.failures, entry.outage_since, entry.redirects_to = Status.FETCHED, 0, None, None
    # On a revisit, new articles are worth more than edits, and they are found through lists.
    entry.priority = (0.9 if leads_on else 0.5) if is_useful else 0.2 if leads_on else 0.05
    entry.fetched_at, entry.next_fetch = now, now + entry.interval


def failed(entry: Entry, now: float, settings: Settings, reason: str) -> None:
    """The request failed in a way that may pass. The content stays until the retries are used up."""
    if (beyond := entry.failures + 1 - settings.fetch.retries) >= 0:
        _drop_content(entry, Status.GONE, given_up(reason))
        _ask_again(entry, now, _growing_wait(beyond, settings.revisit.longest))
    else:
        entry.status, entry.reason = Status.RETRY, reason
        _ask_again(entry, now, back_off(entry.failures + 1))


def throttled(entry: Entry, now: float, reason: str) -> None:
    """The site asked us to slow down. That says nothing of the page, so no retry is used up."""
    wait = LONGEST_SLOWDOWN if entry.reason == reason else FIRST_RETRY
    entry.status, entry.reason, entry.fetched_at, entry.next_fetch = Status.RETRY, reason, now, now + wait


def given_up(reason: str | None) -> str:
    return N_("gave up") + f": {reason}"


def gone(entry: Entry, now: float, settings: Settings, reason: str) -> None:
    entry.failures *= entry.status == Status.GONE
    _drop_content(entry, Status.GONE, reason)
    _ask_again(entry, now, _growing_wait(entry.failures, settings.revisit.longest))


def redirected(entry: Entry, now: float, settings: Settings, target: str, *, permanent: bool) -> None:
    if entry.round is not None and not permanent:  # often a maintenance page, and gone tomorrow
        failed(entry, now, settings, N_("temporary redirect"))
    else:
        _drop_content(entry, Status.REDIRECT, Reason.PERMANENT_REDIRECT if permanent else N_("temporary redirect"))
        _ask_again(entry, now, settings.revisit.longest if permanent else min(DAY, settings.revisit.longest))
        entry.failures = 0
    entry.redirects_to = target


def denied(entry: Entry, now: float, reason: str, *, by_the_site: bool) -> None:
    """We may not have the page. A site that says so also takes back what we had; a rule of our own does not."""
    entry.failures *= entry.status == Status.DENIED
    if by_the_site:
        _drop_content(entry, Status.DENIED, reason)
    entry.status, entry.reason = Status.DENIED, reason
    _ask_again(entry, now, _growing_wait(entry.failures, _LONGEST_DENIAL) if by_the_site else _LONGEST_DENIAL)


def _growing_wait(times_before: int, longest: float) -> float:
    """A day, then four times as long each time: one bad day must not hide a page for months."""
    return min(DAY * 4.0 ** min(times_before, 10), longest)


def _ask_again(entry: Entry, now: float, wait: float) -> None:
    entry.failures, entry.outage_since, entry.redirects_to = entry.failures + 1, None, None
    entry.fetched_at, entry.next_fetch = now, now + (min(wait, DAY) if entry.depth == 0 else wait)


def _drop_content(entry: Entry, status: str, reason: str) -> None:
    entry.status, entry.reason, entry.priority = status, reason, min(entry.priority, 0.05)
    for name in CONTENT:
        setattr(entry, name, None)
