"""Showing messages in the reader's language. The code holds the English, and locale/zh.po the Chinese."""

import os
import re
from functools import cache, cached_property
from gettext import GNUTranslations, NullTranslations
from io import BytesIO
from pathlib import Path

from thresher.messages import N_, Message, StoredReason, msg

CATALOGUES = Path(__file__).with_name("locale")
_LOCALE_VARIABLES = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")
_LONGEST_REASON = 600
_DATA = re.compile(r"(?<!\S)(?=\S*(?:[\d/]|\.txt))\S+")
_COMPOUNDS = (
    (re.compile(r"(.+) \(([^()]+)\)"), N_("{first} ({second})")),
    (re.compile(r"(.+?): (.+)"), N_("{first}: {second}")),
    (re.compile(r"(.+?); (.+)"), N_("{first}; {second}")),
    (re.compile(r"(.+?), (.+)"), N_("{first}, {second}")),
)


class Language:
    def __init__(self, code: str, tag: str) -> None:
        self.code = code
        self.tag = tag  # for HTML's `lang`

    @cached_property
    def compiled(self) -> bytes:
        """The catalogue as a `.mo` file. It is made when first needed, so none can go stale."""
        from babel.messages import mofile, pofile

        compiled = BytesIO()
        with (CATALOGUES / f"{self.code}.po").open("rb") as source:
            mofile.write_mo(compiled, pofile.read_po(source))
        return compiled.getvalue()

    @cached_property
    def _catalogue(self) -> NullTranslations:
        return NullTranslations() if self is ENGLISH else GNUTranslations(BytesIO(self.compiled))

    def translate(self, text: str) -> str:
        """Text that is no `Message`, such as a user's own, stays as it is."""
        if not isinstance(text, Message) or not text:
            return text
        if isinstance(text, StoredReason):
            return self.translate_stored(text.id)
        form = self._catalogue.ngettext(text.id, *text.plural) if text.plural else self._catalogue.gettext(text.id)
        return form.format_map({name: self.translate(it) for name, it in text.values.items()}) if text.values else form

    def translate_stored(self, value: str) -> str:
        """A status or reason from the tables: an id marked by `N_`, or two reasons that punctuation joins.

        A word with a digit, a slash or `.txt` in it is data, for which the id has `{}`. What is unknown stays as it is.
        """
        if isinstance(value, Message) or not 0 < len(value) < _LONGEST_REASON:
            return self.translate(value)
        if (translated := self._catalogue.gettext(value)) != value:
            return translated
        blanked = _DATA.sub("{}", value.replace("{", "{{"))
        if (form := self._catalogue.gettext(blanked)) != blanked:
            return form.format(*_DATA.findall(value))
        for pattern, form in _COMPOUNDS:
            if match := pattern.fullmatch(value):
                first, second = parts = tuple(map(self.translate_stored, match.groups()))
                return value if parts == match.groups() else self.translate(msg(form, first=first, second=second))
        return value


ENGLISH = Language("en", "en")
CHINESE = Language("zh", "zh-Hans")


@cache
def locale_language() -> Language:
    """The language of the command line: the first that the locale variables name and Thresher has."""
    names = next(filter(None, map(os.environ.get, _LOCALE_VARIABLES)), "")
    first = re.search(r"(?:^|:)(zh|en|C)(?![a-z])", names)
    return CHINESE if first and first[1] == "zh" else ENGLISH


def translate(text: str) -> str:
    return locale_language().translate(text)
