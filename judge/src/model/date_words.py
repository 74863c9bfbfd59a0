"""Prints date_words.tsv from Unicode's CLDR. It needs Babel: `pip install babel`."""

import importlib
import re
from collections.abc import Iterable
from typing import Any

# Those in which learning platforms are translated. Each further one could make a month's name ambiguous.
LANGUAGES = """
af am ar az be bg bn br bs ca ckb cs cy da de el en eo es et eu fa fi fil fo fr ga gd gl gu ha he hi hr hu hy id ig is
it ja ka kk km kn ko ky lb lo lt lv mi mk ml mn mr ms mt my nb ne nl nn oc pa pl ps pt rm ro ru si sk sl so sq sr sv sw
ta te tg th ti tk tr tt ug uk ur uz vi yo zh zu
"""
VIETNAMESE = "một,hai,ba,tư,năm,sáu,bảy,tám,chín,mười,mười một,mười hai"
# What platforms write and CLDR lacks, by the index of the cell.
EXTRAS = {
    "de": {2: ["mrz"], 21: ["uhr"]},
    "en": {21: ["t", "hrs", "hs"]},
    "nl": {21: ["uur"]},
    "vi": {index: [f"tháng {name}"] for index, name in enumerate(VIETNAMESE.split(","))},
    "zh": {19: ["凌晨", "清晨", "早上"], 20: ["傍晚", "晚上"], 21: ["中午"]},
}


def names(locales: list[Any], kind: str, key: object) -> set[str]:
    tables = (getattr(locale, kind)[use] for locale in locales for use in ("format", "stand-alone"))
    return {table[width].get(key, "") for table in tables for width in ("wide", "abbreviated")}


def fixed_words(locale: Any) -> Iterable[str]:
    """The words of its patterns that stand for no field, like the `at` before a time."""
    patterns = [*locale.date_formats.values(), *locale.time_formats.values(), *locale.datetime_formats.values()]
    for pattern in patterns:
        for index, part in enumerate(str(getattr(pattern, "pattern", pattern)).split("'")):
            yield from re.split(r"[\s!-@\[-`{-~]+", part if index % 2 else re.sub("[A-Za-z]", " ", part))


def cells(language: str, locales: list[Any]) -> list[set[str]]:
    months = [names(locales, "months", month) for month in range(1, 13)]
    for forms in months:
        if language == "he":
            forms |= {f"ב{name}" for name in forms}
        elif language == "eu":
            forms |= {f"{name}ren" for name in forms if name.endswith("a")}
    weekdays = [names(locales, "days", day) for day in range(7)]
    halves = [names(locales, "day_periods", half) for half in ("am", "pm")]
    row = [*months, *weekdays, *halves, {word for locale in locales for word in fixed_words(locale)}]
    for index, extras in EXTRAS.get(language, {}).items():
        row[index].update(extras)
    return row


def main() -> None:
    babel = importlib.import_module("babel.core")
    identifiers = importlib.import_module("babel.localedata").locale_identifiers()
    print(f"# Written by date_words.py from CLDR {babel.get_cldr_version()}. © Unicode, Inc., under Unicode-3.0.")
    print("# Language, 12 months, 7 weekdays from Monday, before noon, after noon, and other words of dates.")
    for language in LANGUAGES.split():
        locales = [babel.Locale.parse(name) for name in identifiers if name.split("_")[0] == language]
        row = [{name.lower().rstrip(".") for name in cell} for cell in cells(language, locales)]
        kept = [sorted(name for name in cell if name and not re.search(r"\d", name)) for cell in row]
        print(language, *("|".join(cell) for cell in kept), sep="\t")


if __name__ == "__main__":
    main()
