"""Turns a voice note into words, and photos into a description. The files are only ever in memory."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace

from companion.agent.prompts import Prompts
from companion.chat.channel import Arrival, Attachment, Carrier
from companion.chat.photos import Photos, bare
from companion.core.errors import Problem
from companion.core.messages import Origin
from companion.core.texts import Texts
from companion.jobs.kind import NotNow
from companion.jobs.outbox import Said
from companion.jobs.worker import explain
from companion.voice import audio
from companion.voice.reply_mode import ReplyModes
from companion.voice.speaker import Speaker
from companion.voice.transcriber import MAX_BYTES, Transcriber

Tell = Callable[
    [str], Awaitable[object]
]  # Sends a fixed text, by its key, unless the user has had it lately.


@dataclass(frozen=True)
class Reading:
    arrivals: list[Arrival]  # What is to be answered, captions included.
    notices: list[Said] = field(default_factory=list)
    spoken: list[Arrival] = field(default_factory=list)  # Those of the arrivals that were heard.


@dataclass(frozen=True)
class Senses:
    transcriber: Transcriber
    speaker: Speaker
    modes: ReplyModes
    photos: Photos
    prompts: Prompts
    texts: Texts

    async def read(self, channel: Carrier, sent: Sequence[Arrival], tell: Tell) -> Reading:
        """One voice note, one photo or one album."""
        async with channel.draft(0):
            if attachment_of(sent[0]).medium == "voice":
                return await self._listen(channel, sent[0], tell)
            return await self._look(channel, sent)

    async def read_aside(self, channel: Carrier, sent: Sequence[Arrival]) -> Reading:
        """Off the record there is no second try."""
        if attachment_of(sent[0]).medium == "document":
            return Reading(captions(sent), [Said(self.texts("document_off_record"), is_notice=True)])
        try:
            return await self.read(channel, sent, lambda _key: asyncio.sleep(0))
        except Exception as error:  # noqa: BLE001
            return self.refusal(sent, explain("off the record", error))

    def refusal(self, sent: Sequence[Arrival], cause: object) -> Reading:
        """A caption is a message, whatever has become of its file."""
        file = attachment_of(sent[0])
        notice = self.texts(f"{file.medium}_refused", file=file.name or self.texts("that"), cause=cause)
        return Reading(captions(sent), [Said(notice, is_notice=True)])

    async def fetch(self, channel: Carrier, file: Attachment) -> bytes:
        if file.size > MAX_BYTES:
            raise Problem(self.texts("document_too_big" if file.medium == "document" else "file_too_big"))
        if file.seconds > audio.MAX_SECONDS:
            raise Problem(audio.TOO_LONG)
        return await channel.fetch(file.file_id)

    async def _listen(self, channel: Carrier, sent: Arrival, tell: Tell) -> Reading:
        file = attachment_of(sent)
        is_own = sent.origin == Origin.USER and not file.name
        content = await self.fetch(channel, file)
        if will_speak := await asyncio.to_thread(self.modes.speaks, is_own):
            self.speaker.warm()
        heard = await self.transcriber.transcribe(content, lambda: tell("voice_fetching"))
        if not heard.text:
            return Reading(captions([sent]), [Said(self.texts("heard_nothing"), is_notice=True)])
        if is_own:
            if not (is_spoken := self.speaker.speaks(heard.language)) and will_speak:
                await tell("voice_other_language")
            words = replace(from_file(sent, heard.text), origin=Origin.USER, is_spoken=is_spoken)
        else:
            words = from_file(
                sent, await asyncio.to_thread(self.prompts.text, "arrivals/recording", text=heard.text)
            )
        notice = Said(self.texts("heard", text=heard.text), is_notice=True)
        return Reading([words, *captions([sent])], [notice], [words])

    async def _look(self, channel: Carrier, sent: Sequence[Arrival]) -> Reading:
        images, notices = [], list[Said]()
        for each in sent:
            try:
                images.append(await asyncio.to_thread(bare, await self.fetch(channel, attachment_of(each))))
            except NotNow:
                raise
            except Problem as problem:
                notices += self.refusal([each], problem).notices
        if not images:
            return Reading(captions(sent), notices)
        seen = await self.photos.describe(images, "\n".join(each.text for each in captions(sent)))
        template = "arrivals/album" if len(images) > 1 else "arrivals/photo"
        text = await asyncio.to_thread(self.prompts.text, template, text=seen, count=len(images))
        return Reading([from_file(sent[0], text), *captions(sent)], notices)


def attachment_of(sent: Arrival) -> Attachment:
    assert sent.attachment
    return sent.attachment


def from_file(sent: Arrival, text: str) -> Arrival:
    """What a file held is stored under its album's or its message's id. The caption has the id itself."""
    source_id = f"{attachment_of(sent).album or sent.source_id}/file/{sent.source_id}"
    return Arrival(text, sent.time, source_id, Origin.OUTSIDE, context=sent.context)


def captions(sent: Sequence[Arrival]) -> list[Arrival]:
    return [replace(each, attachment=None, context=None) for each in sent if each.text]
