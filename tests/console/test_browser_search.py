"""The search page in real Chromium, with its own input method events."""

from playwright.sync_api import expect


def test_filters_outlast_a_new_query_and_esc_wipes_nothing(console, tab):
    tab.goto(f"{console.base}/search?q=集装箱&site=rail.example")
    box = tab.get_by_role("combobox", name="Search")
    box.fill("海铁")
    expect(tab.get_by_role("option")).to_have_text(["海铁联运班列"])
    box.press("ArrowDown")
    box.press("Escape")
    expect(tab.get_by_role("option")).to_have_count(0)
    expect(box).to_be_focused()
    box.press("Escape")
    expect(box).not_to_be_focused()
    expect(box).to_have_value("海铁")

    box.fill("吞吐量")
    box.press("Enter")
    tab.get_by_role("link", name="Clear the filters").click()
    expect(tab.locator(".hit h2")).to_have_text(["港口集装箱吞吐量创新高"])

    tab.get_by_text("Advanced search").click()
    tab.get_by_label("All of these words").fill("集装箱")
    tab.get_by_label("Any of these words").fill("火车 吞吐量")
    tab.get_by_label("None of these words").fill("港口")
    tab.get_by_role("button", name="Find").click()
    expect(box).to_have_value("集装箱 (火车 OR 吞吐量) -港口")
    expect(tab.locator(".hit h2")).to_have_text(["海铁联运班列"])


def test_an_input_method_keeps_its_keys(console, tab):
    tab.goto(f"{console.base}/search?q=集装箱")
    browser, box = tab.context.new_cdp_session(tab), tab.get_by_role("combobox", name="Search")

    def press(key, code):
        """As an input method reports a key that it has taken."""
        browser.send(
            "Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": key, "code": code, "windowsVirtualKeyCode": 229}
        )

    def compose(text):
        browser.send("Input.imeSetComposition", {"text": text, "selectionStart": len(text), "selectionEnd": len(text)})

    press("Process", "KeyJ")
    expect(tab.locator(".hit h2 a").first).to_be_focused()
    press("、", "Slash")
    expect(box).to_be_focused()

    compose("hai")
    compose("海铁")
    expect(tab.get_by_role("option")).to_have_text(["海铁联运班列"])
    for key in ("ArrowDown", "Escape", "Enter"):
        press(key, key)
    browser.send("Input.insertText", {"text": "海铁"})
    press("Escape", "Escape")  # Safari's order: the composition ends before its last key is told
    expect(box).to_be_focused()
    expect(box).to_have_value("海铁")

    compose("联运")
    expect(box).to_have_value("海铁联运")
    tab.get_by_role("option").click()
    expect(tab).to_have_title("海铁联运班列 · Thresher")
