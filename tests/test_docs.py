import re
from pathlib import Path

import pytest

from tests.support.commands import thresher
from thresher.cli.main import COMMANDS
from thresher.tables.schemas import SCHEMAS

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def test_the_settings_page_is_the_commands_output():
    assert (ROOT / "docs/settings.md").read_text(encoding="utf-8") == thresher("settings").stdout


def test_every_column_is_documented():
    page = (ROOT / "docs/tables.md").read_text(encoding="utf-8")
    assert [name for schema in SCHEMAS.values() for name in schema.names if f"`{name}`" not in page] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_commands_exist(page):
    text = page.read_text(encoding="utf-8")
    targets = [target for target in re.findall(r"\]\(([^)#]+)", text) if "://" not in target]
    assert [target for target in targets if not (page.parent / target).exists()] == []
    assert set(re.findall(r"(?:^|`)thresher ([a-z][a-z-]+)", text, re.MULTILINE)) <= COMMANDS.keys()
