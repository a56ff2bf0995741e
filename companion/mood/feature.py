"""What the mood diary offers."""

from functools import partial
from zoneinfo import ZoneInfo

from companion.agent.chain import Link
from companion.agent.feature import Feature
from companion.agent.loop import Loop
from companion.agent.tool import tool
from companion.core.files import Resources
from companion.mood.entries import Diary
from companion.mood.inference import read_mood


def mood_feature(loop: Loop, diary: Diary, resources: Resources, zone: ZoneInfo) -> Feature:
    return Feature(
        links=[Link("mood", partial(read_mood, loop, diary, resources), batch_size=1)],
        tools=[recent_moods.bind(diary, zone)],
        on_forget=[lambda erasure: diary.erase(erasure.message_ids)],
    )


@tool(group="mood")
def recent_moods(diary: Diary, zone: ZoneInfo) -> str:
    """Read the latest entries of the user's mood diary. Valence runs from 1 (worst) to 7."""
    return "\n".join(entry.as_line(zone) for entry in diary.entries(20)[::-1]) or "The diary is empty."
