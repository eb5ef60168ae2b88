"""Logging in and out, in real Chromium."""

from playwright.sync_api import expect

from tests.console.client import serving


def test_the_link_logs_in_and_back_shows_nothing_after_logging_out(console, tab):
    tab.context.clear_cookies()
    tab.goto(f"{console.base}/review")
    expect(tab.get_by_label("Link or token")).to_be_visible()

    token, referrers = console.link.partition("=")[2], []
    tab.on("request", lambda request: referrers.append(request.headers.get("referer", "")))
    tab.goto(console.base + console.link)
    assert tab.url == f"{console.base}/"
    for name, path in (("Review", "review"), ("Settings", "settings")):
        tab.get_by_role("link", name=name, exact=True).click()
        tab.wait_for_url(f"**/{path}")
    tab.get_by_role("button", name="Log out").click()
    expect(tab.get_by_role("link", name="Log in")).to_be_visible()

    for path in ("settings", "review"):
        tab.go_back()
        assert tab.url == f"{console.base}/login?next=%2F{path}"
    tab.go_back()  # to where the link led, which must not log in again
    expect(tab.get_by_role("link", name="Log in")).to_be_visible()
    assert token not in "".join(referrers)


def test_a_login_form_that_was_left_open_over_a_restart_still_works(workspace, tab):
    with serving(workspace, "a long password") as console:
        tab.goto(f"{console.base}/review")
    with serving(workspace, "a long password", port=int(console.base.rpartition(":")[2])):
        tab.context.clear_cookies()
        tab.get_by_label("Password").fill("a long password")
        tab.get_by_role("button", name="Log in").click()
        tab.wait_for_url("**/review")
