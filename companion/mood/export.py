"""The diary as CSV."""

import csv
import io
import re
from collections.abc import Sequence

from companion.mood.entries import Entry
from companion.mood.wording import Wording

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")


def as_csv(entries: Sequence[Entry], wording: Wording) -> str:
    """Every text is quoted, and one that a spreadsheet would run as a formula starts with an apostrophe."""
    vocabulary, table = wording.vocabulary, io.StringIO()
    writer = csv.writer(table, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(["time", "valence", "mood", "labels", "associations", "note"])
    for entry in entries:
        mood = vocabulary.valence(entry.valence).name
        texts = (mood, " | ".join(entry.labels), " | ".join(entry.associations), entry.note)
        writer.writerow([entry.as_json(wording.zone)["time"], entry.valence, *map(_inert, texts)])
    return table.getvalue()


def _inert(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text
