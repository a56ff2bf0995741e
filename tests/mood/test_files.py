import csv
import io
import json
from datetime import date
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from companion.core.errors import Problem
from companion.core.files import Resources
from companion.mood.daylio import VALENCES, read_daylio
from companion.mood.vocabulary import load_vocabulary

HEADER = "full_date,date,weekday,time,mood,activities,note_title,note\n"
USUAL = HEADER + (
    '2026-03-04,March 4,Wednesday,8:05\u202fPM,rad,"Work | board games",Won,'
    '"at last, twice<br>&amp; <b>more</b>"\n'
    '2026-03-02,March 2,Monday,12:10 am,awful,"","",""\n'
)
MEANT = [
    ("2026-03-02 00:10", 1, [], ""),
    ("2026-03-04 20:05", 7, ["work", "board games"], "Won\nat last, twice\n& more"),
]
VOCABULARY = load_vocabulary(Resources(()))


def read(text):
    entries = read_daylio(text.encode(), VOCABULARY, ZoneInfo("Europe/Oslo"), VALENCES.get)
    return [(f"{e.time:%Y-%m-%d %H:%M}", e.valence, e.associations, e.note) for e in entries]


def resaved(text, separator=",", change=lambda row: row):
    table = io.StringIO()
    csv.writer(table, delimiter=separator).writerows(map(change, csv.reader(io.StringIO(text))))
    return table.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        USUAL,
        "\ufeffMy diary;;\r\n\r\n" + resaved(USUAL, ";") + ";;;\r\n",
        resaved(USUAL, "\t", lambda row: row[::-1]),
        USUAL.replace(HEADER, HEADER.upper().replace("_", " ")).replace("rad", "Rad"),
        resaved(USUAL, change=lambda row: [*row[:6], "scales", *row[6:]]),
        USUAL.replace("2026-03-04", "04/03/2026").replace("2026-03-02", "02/03/2026"),
        USUAL.replace("2026-03-04", "3/4/26")
        .replace("2026-03-02", "3/2/26")
        .replace("8:05\u202fPM", "20:05:00"),
        USUAL.replace("full_date", "year")
        .replace("2026-03-04", "2026")
        .replace("2026-03-02,March 2", "2026,2. März"),
    ],
)
def test_every_way_of_saving_it_gives_the_same_entries(text):
    assert read(text) == MEANT


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER + "04/03/2026,,,20:00,rad,,,", "line 2: .*day or the month first"),
        (USUAL.replace("12:10 am", "25:00"), 'line 3: "25:00" is not a time'),
        (USUAL.replace("2026-03-02", "soon"), 'line 3: "soon" is not a date'),
        (USUAL.replace("awful", "mies"), 'names of your own: mies.*--mood "mies=6"'),
        (USUAL[:-40].rpartition("more")[0], "cannot be read"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(text, cause):
    with pytest.raises(Problem, match=cause):
        read(text)


@given(st.dates(date(2015, 1, 1), date(2030, 1, 1)), st.times(), st.text("ab ,;\"'\n=é😀", max_size=20))
def test_any_row_comes_back_as_it_was_written(day, time, note):
    table = io.StringIO()
    csv.writer(table).writerow([day, "", "", f"{time:%I:%M %p}", "meh", "", "", note])

    assert read(HEADER + table.getvalue()) == [(f"{day} {time:%H:%M}", 4, [], note.strip())]


def test_import_twice_chart_and_export_through_the_command(cli, tmp_path):
    file = tmp_path / "export.txt"
    file.write_text(USUAL.replace("awful", "Mies").replace("Won", "=HYPERLINK(1)"))
    assert "--mood" in cli("import", file, ok=False).stderr
    assert cli.json("mood", "list") == []

    assert cli.json("import", file, "--mood", "mies=awful")["added"] == 2
    cli("mood", "delete", "1", "--yes")
    assert cli.json("import", file, "--mood", "mies=1") == {"kind": "moods", "added": 0, "known": 2}
    cli("mood", "add", "3", "sad:", "مساء")

    assert "Entries: 1." in cli("mood", "chart", "week", "--until", "2026-03-05", "--out", "a.png").stderr
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    cli("mood", "export", "--out", "m.csv")
    rows = list(csv.DictReader(io.StringIO((tmp_path / "m.csv").read_text("utf-8-sig"))))
    assert [row["note"][:11] for row in rows] == ["'=HYPERLINK", "مساء"]
    assert json.loads(cli("mood", "export", "--format", "json").stdout) == cli.json("mood", "list")
