import re
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from ruamel.yaml import YAML

from companion.agenda.times.reading import Unclear, read_time

PHRASES = [
    pytest.param(phrase, file.stem.startswith("unseen"), id=f"{file.stem}-{number}")
    for file in sorted(Path(__file__).with_name("phrases").glob("*.yaml"))
    for number, phrase in enumerate(YAML(typ="safe").load(file), 1)
]


@pytest.mark.parametrize(("phrase", "may_ask"), PHRASES)
def test_a_phrase_is_read_rightly_or_asked_about(phrase, may_ask):
    said = phrase["say"]
    zone = ZoneInfo(
        phrase.get("zone", "Asia/Dubai" if re.search("[\u0600-\u06ff]", said) else "Europe/Berlin")
    )
    moment = datetime.fromisoformat(str(phrase.get("now", "2027-03-02T10:00"))).replace(tzinfo=zone)
    try:
        reading = read_time(said, moment)
    except Unclear as unclear:
        if not (phrase.get("asks") or may_ask):
            pytest.fail(f"{said}: {unclear.reason}")
        return

    assert not phrase.get("asks"), f"{said}: {reading.when}"
    for expected in phrase["at"]:
        moment = reading.when.after(moment)
        assert moment, said
        assert moment.astimezone(zone).replace(tzinfo=None) == datetime.fromisoformat(str(expected)), said
    assert reading.rest == phrase.get("about", reading.rest), said
