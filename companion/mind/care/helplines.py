"""Whom to call, by country. Each is free or at a local rate, and answers day and night."""

import regex

from companion.core import config
from companion.core.texts import Texts

HELPLINES = {
    "US": ("988 Suicide & Crisis Lifeline", "988"),
    "CA": ("9-8-8 Suicide Crisis Helpline", "988"),
    "GB": ("Samaritans", "116 123"),
    "IE": ("Samaritans", "116 123"),
    "AU": ("Lifeline", "13 11 14"),
    "NZ": ("Need to Talk", "1737"),
    "DE": ("TelefonSeelsorge", "0800 111 0 111"),
    "FR": ("Numéro national de prévention du suicide", "3114"),
    "ES": ("Línea 024", "024"),
}


def helpline(settings: config.Care, country: str | None, texts: Texts, message: str) -> str:
    """`country` is the time zone's. The directory is always named, since the user may be travelling."""
    texts = Texts("ar") if regex.search(r"\p{Arabic}", message) else texts
    name, number = HELPLINES.get(settings.country or country or "", ("", ""))
    local = settings.helpline or (number and texts("care_call", name=name, number=number))
    return " ".join(filter(None, [texts("care_opening"), local, texts("care_directory")]))
