from datetime import UTC, datetime, time

import pytest

from thresher.delivery.destination_editing import remove_destination, store_destination
from thresher.delivery.destinations import Schedule, parse_destinations, read_destinations
from thresher.errors import ThresherError

HOOK = '[[destination]]\nname = "portal"\nkind = "webhook"\nurl = "https://portal.example/s3cr3t-path"\n'
MAIL = '[[destination]]\nname = "desk"\nkind = "notify"\nurl = "mailto://me:s3cr3t@a.example"\n'


@pytest.mark.parametrize(
    ("text", "error"),
    [
        (HOOK.replace("[[destination]]", "[destination]"), r"must start with the line \[\[destination]]"),
        (HOOK.replace("destination", "destinations"), r"must start with the line \[\[destination]]"),
        (HOOK.replace('"', "“"), "not valid TOML.*half-width"),
        (HOOK + HOOK, "destination 2: another destination is named 'portal' too"),
        (HOOK.replace("webhook", "web hook"), "kind must be one of webhook, wordpress, notify"),
        (HOOK.replace("https://", ""), "url must be a web address"),
        (HOOK.replace("example", "example:port"), "url must be a web address"),
        (HOOK.replace('"portal"', "1"), "name must be text"),
        (HOOK + 'secret-env = "A"', "it takes no key 'secret-env', but these: .*secret_env"),
        (MAIL + 'hours = "8"', "hours must be written as"),
        (MAIL + 'briefing = "25:00"', "briefing needs a time of day"),
        (MAIL + "every = -1", "every must be a number of minutes"),
        (MAIL + 'timezone = "Beijing"', "timezone must be a name"),
    ],
)
def test_a_slip_is_named_without_the_address(empty_workspace, text, error):
    with pytest.raises(ThresherError, match=rf"^destinations\.toml.*{error}") as failure:
        parse_destinations(text, empty_workspace)
    assert "s3cr3t" not in str(failure.value)


@pytest.mark.parametrize(
    ("typed", "schedule"),
    [
        ('Hours = "８：００ ～ ２０：００"', Schedule(hours=(time(8), time(20)))),
        ('hours = "9-24"', Schedule(hours=(time(9), time(0)))),
        ("briefing = 08:30:00", Schedule(briefing=time(8, 30))),
        ("briefing = 0", Schedule(briefing=time(0))),
        ('troubles = "False"', Schedule(troubles=False)),
    ],
)
def test_a_schedule_is_read_as_people_type_it(empty_workspace, typed, schedule):
    assert parse_destinations(MAIL + typed, empty_workspace)[0].schedule == schedule


@pytest.mark.parametrize(("hours", "opened"), [((8, 20), [8, 19]), ((20, 8), [0, 7, 20]), ((8, 8), [0, 7, 8, 19, 20])])
def test_hours_may_pass_midnight(hours, opened):
    schedule = Schedule(tuple(map(time, hours)), zone=UTC)
    assert [it for it in (0, 7, 8, 19, 20) if schedule.is_open(datetime(2025, 3, 1, it, tzinfo=UTC))] == opened


@pytest.mark.parametrize(
    "start", [HOOK, 'destination = [{name = "portal", kind = "webhook", url = "http://a.example"}]']
)
def test_editing_keeps_the_rest_of_the_file(editor, start):
    (path := editor.folder.destinations_file).write_text(f"# 门户\n{start}")
    store_destination(editor.folder, {"name": 'a"\n[b]', "kind": "notify", "url": "json://a.example"})
    store_destination(editor.folder, {"name": "site", "kind": "webhook", "url": "http://b.example"}, "portal")
    assert [(it.name, it.url) for it in read_destinations(editor.folder)] == [
        ("site", "http://b.example"),
        ('a" [b]', "json://a.example"),
    ]
    for name in ("site", 'a" [b]'):
        remove_destination(editor.folder, name)
    assert (read_destinations(editor.folder), "# 门户" in path.read_text()) == ([], True)
