import ast
import re
from pathlib import Path
from string import Formatter

from jinja2 import nodes

import thresher.console
from thresher.console.language import CHINESE, ENGLISH
from thresher.console.views import TEMPLATES

FOLDER = Path(thresher.console.__file__).parent


def test_every_text_is_translated_and_every_translation_used():
    used = set()
    for file in FOLDER.glob("templates/*.html"):
        calls = TEMPLATES.parse(file.read_text(encoding="utf-8")).find_all(nodes.Call)
        used |= {call.args[0].value for call in calls if getattr(call.node, "name", "") == "_"}
    for file in FOLDER.glob("pages/*.py"):  # a notice is the only kind of text there that is a sentence
        tree = ast.parse(file.read_text(encoding="utf-8"))
        docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
        constants = (str(it.value) for it in ast.walk(tree) if isinstance(it, ast.Constant) and it not in docstrings)
        used |= {text for text in constants if re.fullmatch(r"[A-Z].*\.", text)}
    assert used == CHINESE.words.keys()


def test_translations_keep_their_placeholders():
    def names(text):
        return {name for _, name, _, _ in Formatter().parse(text) if name}

    assert [text for text, chinese in CHINESE.words.items() if names(text) != names(chinese)] == []


def test_plurals_and_nested_messages():
    assert [ENGLISH("{n} cop[y|ies]", n=n) for n in (1, 2000)] == ["1 copy", "2,000 copies"]
    assert CHINESE.message("gave up: timeout (robots.txt)") == "已放弃：超时（robots.txt）"
    assert CHINESE.message("something {new}") == "something {new}"


def test_the_browser_then_the_editor_chooses_the_language(console):
    def language(accepted):
        return re.search('lang="(.+?)"', console.get("/", headers={"Accept-Language": accepted}).text)[1]

    assert [language(it) for it in (None, "zh-TW,en;q=0.8", "en-GB,zh;q=0.8")] == ["zh-Hans", "zh-Hans", "en"]
    console.get("/language?code=zh")
    assert language("en") == "zh-Hans"
    refusal = console.submit(console.page("/settings"), "/settings", **{"fetch.delay": "x"})
    assert refusal.json() == {"error": "fetch.delay 应为数字，而不是 'x'"}
