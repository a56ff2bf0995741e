"""The mood agent: reads how the user feels from what they wrote."""

import asyncio
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, create_model

from companion.agent.agent import NOTHING, Agent, Output, steer
from companion.agent.chain import Batch
from companion.agent.loop import Loop
from companion.core.files import Resources
from companion.jobs.kind import Commit
from companion.llm.identifiers import clip
from companion.memory.evidence import quoted
from companion.mood.entries import Diary, Entry
from companion.mood.vocabulary import Vocabulary, load_vocabulary

MIN_CONFIDENCE = 0.75
MESSAGE_CHARS = 2000
NOTE_CHARS = 300


async def read_mood(loop: Loop, diary: Diary, resources: Resources, batch: Batch) -> Commit | None:
    vocabulary = await asyncio.to_thread(load_vocabulary, resources)
    mood: Any = await loop.ask(
        Agent("mood", "mood", _answer_type(vocabulary)),
        batch.turn_id,
        message="\n".join(clip(message.text, MESSAGE_CHARS) for message in batch.from_user),
        valences=", ".join(vocabulary.valences),
        labels=", ".join(vocabulary.all_labels),
        associations=", ".join(vocabulary.associations),
    )
    if mood.feeling.lower() == NOTHING or mood.valence is None or mood.confidence < MIN_CONFIDENCE:
        return None
    if not (found := quoted(mood.feeling, batch.from_user)):
        return None
    message, quote = found
    entry = Entry(
        message.time,
        vocabulary.valences.index(mood.valence) + 1,
        _known(mood.labels, vocabulary.all_labels),
        _known(mood.associations, vocabulary.associations),
        clip(quote.sentence, NOTE_CHARS),
        mood.confidence,
        message.id,
    )
    return partial(diary.add, entry)


def _answer_type(vocabulary: Vocabulary) -> type[Output]:
    spelled = BeforeValidator(lambda word: next(iter(_known([str(word)], vocabulary.valences)), word))
    fields: dict[str, Any] = {
        "feeling": (str, steer(maxLength=100)),
        "labels": (list[str], steer([], maxItems=3, items={"type": "string", "enum": vocabulary.all_labels})),
        "valence": (Annotated[Literal[tuple(vocabulary.valences)] | None, spelled], None),
        "associations": (
            list[str],
            steer([], maxItems=2, items={"type": "string", "enum": vocabulary.associations}),
        ),
        "confidence": (float, Field(0, ge=0, le=1)),
    }
    return create_model("Mood", __base__=Output, **fields)


def _known(given: list[str], allowed: list[str]) -> list[str]:
    spellings = {word.casefold(): word for word in allowed}
    typed = dict.fromkeys(word.casefold().replace("_", " ").strip() for word in given)
    return [spellings[word] for word in typed if word in spellings]
