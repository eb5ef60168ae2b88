"""How characters sound, in pinyin without tones: to read pinyin, and to know which are mistaken for which."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from thresher.topic.segmenter import fold, package_file

_LONGEST_SYLLABLE = 6
_MOST_READINGS = 3  # of one run of letters
_LONGEST_WORD = 8
_TWO_LETTER_INITIALS = ("zh", "ch", "sh")
# What much of the south does not tell apart.
_BLURRED = re.compile(r"(?<=^[zcs])h|(?<=[aei]n)g$")


def homophones(character: str) -> str:
    """Itself among them."""
    return _union([character, *(_by_syllable()[syllable] for syllable in _syllables_of().get(character, ()))])


def near_homophones(character: str) -> str:
    """Those that sound like it to someone who says z for zh, or in for ing."""
    return near_characters(*_syllables_of().get(character, ()))


@lru_cache(maxsize=1024)
def near_characters(*syllables: str) -> str:
    blurred = {_BLURRED.sub("", syllable) for syllable in syllables}
    return _union(_by_blurred_syllable().get(sound, "") for sound in blurred)


@cache
def characters_of(sound: str) -> str:
    """Those with this syllable; or, for an initial, with any syllable that starts so."""
    by_syllable = _by_syllable()
    if sound[-1] == ".":
        return _union(found for syllable, found in by_syllable.items() if syllable.startswith(sound[:-1]))
    return by_syllable.get(sound, "")


@lru_cache(maxsize=4096)
def common_among(characters: str) -> str:
    """Those of GB 2312, or all if it has none."""
    return characters.encode("gb2312", "ignore").decode("gb2312") or characters


def is_syllable(letters: str) -> bool:
    return letters in _by_syllable()


def as_syllables(letters: str) -> list[list[str]]:
    """The likeliest ways to read pinyin, such as xian and xi an. The last syllable may be cut short, as in `x.`"""
    ways: list[list[list[str]]] = [[[]], *([] for _ in letters)]  # by the number of letters read
    for end in range(1, len(letters) + 1):
        longer = [
            [*way, letters[start:end]]
            for start in range(max(0, end - _LONGEST_SYLLABLE), end)
            if is_syllable(letters[start:end])
            for way in ways[start]
        ]
        ways[end] = sorted(longer, key=lambda way: (len(way), sum(it[0] in "aeo" for it in way)))[:_MOST_READINGS]
    cut_short = [
        [*way, f"{letters[start:]}."]
        for start in range(max(2, len(letters) - 2), len(letters))
        if characters_of(f"{letters[start:]}.")
        for way in ways[start][:1]
    ]
    return ways[-1] or cut_short


def as_initials(letters: str) -> list[list[str]]:
    """Such as jzx or jzhx for 集装箱, each written as `j.`"""
    ways = {tuple(letters), tuple(re.findall("|".join((*_TWO_LETTER_INITIALS, ".")), letters))}
    sounds = [[f"{initial}." for initial in way] for way in sorted(ways) if 2 <= len(way) <= _LONGEST_WORD]
    return [way for way in sounds if all(map(characters_of, way))]


def words_sounding(sounds: list[str], own_words: Iterable[str]) -> list[str]:
    """Those of jieba's dictionary and of the user's, the commonest first."""
    codes = _words_by_length().get(len(sounds), np.empty((0, len(sounds)), "<u4"))
    for place, sound in enumerate(sounds):
        codes = codes[np.isin(codes[:, place], code_points(characters_of(sound)), kind="table")]
    own = [word for word in own_words if len(word) == len(sounds) and starts_with_sounds(word, sounds)]
    return [*own, *(row.tobytes().decode("utf-32-le") for row in codes)]


def starts_with_sounds(word: str, sounds: list[str]) -> bool:
    return len(word) >= len(sounds) and all(it in characters_of(sound) for it, sound in zip(word, sounds, strict=False))


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def _union(texts: Iterable[str]) -> str:
    return "".join(dict.fromkeys("".join(texts)))


@cache
def _syllables_of() -> dict[str, list[str]]:
    """For the characters that folded text can hold: the usual reading, and those others that some phrase has.

    The tables are read as files, since importing pypinyin takes several times as long.
    """
    table = json.loads(package_file("pypinyin", "pinyin_dict.json").read_bytes())
    readings = {chr(int(code)): {it.partition(",")[0]} for code, it in table.items() if 0x4E00 <= int(code) <= 0x9FA5}
    phrases = json.loads(package_file("pypinyin", "phrases_dict.json").read_bytes())
    for character, spoken in zip("".join(phrases), chain.from_iterable(phrases.values()), strict=True):
        readings.get(character, set()).update(spoken)
    return {
        character: sorted(set(chain.from_iterable(map(_toneless, readings[character]))))
        for character, folded in zip(readings, fold("".join(readings)), strict=True)
        if folded == character
    }


@cache
def _toneless(reading: str) -> tuple[str, ...]:
    """ü is typed as v, or as u."""
    spellings = (fold(re.sub("[üǖǘǚǜ]", "v", reading)), fold(reading))
    return tuple(it for it in spellings if it.isascii() and re.search("[aeiouv]", it))


@cache
def _by_syllable() -> dict[str, str]:
    characters = defaultdict(list)
    for character, syllables in _syllables_of().items():
        for syllable in syllables:
            characters[syllable].append(character)
    return {syllable: "".join(found) for syllable, found in characters.items()}


@cache
def _by_blurred_syllable() -> dict[str, str]:
    characters: dict[str, str] = defaultdict(str)
    for syllable, found in _by_syllable().items():
        characters[_BLURRED.sub("", syllable)] += found
    return dict(characters)


@cache
def _words_by_length() -> dict[int, NDArray[np.uint32]]:
    """A row of code points for each word."""
    fields = package_file("jieba", "dict.txt").read_text(encoding="utf-8").split()
    words = np.array(fields[::3], f"<U{_LONGEST_WORD + 1}")[np.argsort(-np.array(fields[1::3], np.int64))]
    lengths, codes = np.strings.str_len(words), words.view("<u4").reshape(len(words), -1)
    return {length: codes[lengths == length, :length] for length in range(2, _LONGEST_WORD + 1)}
