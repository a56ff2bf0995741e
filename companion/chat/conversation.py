"""Takes messages in and sees each one answered, once, whatever fails in between."""

import asyncio
import hashlib
import logging
import uuid
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass, replace
from datetime import timedelta
from functools import partial

from pydantic import TypeAdapter

from companion.agent.feature import Feature, Moment
from companion.agent.steps import Step, Steps
from companion.agent.tool import Toolbox
from companion.chat.channel import Arrival, Channel
from companion.chat.commands import OFF_RECORD, parse_command
from companion.chat.driver import Driver
from companion.chat.off_record import Aside, OffRecord
from companion.chat.turns import Outcome, Turns
from companion.core.clock import Clock
from companion.core.db import Database
from companion.core.messages import MAX_MESSAGE_CHARS, Message, Messages, Origin
from companion.core.texts import Texts
from companion.jobs.kind import Commit, Kind, NotNow
from companion.jobs.ledger import Job, Ledger
from companion.jobs.outbox import Outbox, Said
from companion.jobs.worker import explain
from companion.llm.errors import ModelRefused
from companion.llm.gateway import Show

log = logging.getLogger(__name__)

RETRY_STEP = timedelta(seconds=10)
MAX_RETRY_WAIT = timedelta(minutes=5)
_STEPS = TypeAdapter(list[Step])


@dataclass
class _Attempt:
    """A reply that is being written."""

    task: asyncio.Task[str] | None = None
    asked: Sequence[Message] = ()
    shown: str = ""
    stopped: bool = False


class Conversation:
    def __init__(
        self,
        db: Database,
        ledger: Ledger,
        driver: Driver,
        toolbox: Toolbox,
        off_record: OffRecord,
        hooks: Feature,
        texts: Texts,
        clock: Clock,
    ) -> None:
        self._db = db
        self._ledger = ledger
        self._driver = driver
        self._toolbox = toolbox
        self.off_record = off_record
        self._hooks = hooks
        self._texts = texts
        self._clock = clock
        self._messages = Messages(db)
        self._turns = Turns(db)
        self._outbox = Outbox(ledger)
        self._attempts: dict[str, _Attempt] = {}
        self._channels: dict[str, Channel] = {}

    async def receive(self, channel: str, arrivals: Sequence[Arrival]) -> None:
        """Once this returns, the messages will be answered and, unless off the record, are on disk."""
        # Side by side: one mostly waits for the disk, and the other for the embedder.
        (newest, aside), remarks = await asyncio.gather(
            asyncio.to_thread(self._store, channel, arrivals),
            asyncio.to_thread(self._hear, channel, arrivals),
        )
        if due := [(arrivals[i], said) for i, said in enumerate(remarks) if said and i not in aside]:
            await asyncio.to_thread(self._remark, channel, due)
        if aside:
            unstored = Aside([*aside.values()], [said for place in aside for said in remarks[place]])
            self.off_record.answer_soon(self._channels[channel], unstored)
        attempt = self._attempts.get(channel)
        # Until the first word is on screen, a further message joins the turn.
        if attempt and attempt.task and not attempt.shown and newest > attempt.asked[-1].id:
            attempt.task.cancel()

    async def receive_aside(self, channel: Channel, arrival: Arrival) -> None:
        """Answer one message off the record, whichever way the switch stands."""
        [remarks] = await asyncio.to_thread(self._hear, channel.name, [arrival])
        await self.off_record.answer(channel, Aside([arrival], remarks))

    def stop(self, channel: str) -> bool:
        """End the reply being written, keeping what was shown. False if there is none."""
        attempt = self._attempts.get(channel)
        if attempt and attempt.task:
            attempt.stopped = True
            return attempt.task.cancel()
        return self.off_record.stop()

    def notify(self, channel: str, name: str, key: str, /, **values: object) -> None:
        """Send a fixed text, once for each name."""
        self._outbox.put(channel, f"{key}/{name}", Said(self._texts(key, **values), is_notice=True))

    def prepare(self, channel: str) -> None:
        """Before a turn or a command. Each thing that the user should be told is told once."""
        for text in (text for hook in self._hooks.before_turn for text in hook()):
            self._outbox.put(channel, hashlib.sha256(text.encode()).hexdigest(), Said(text, is_notice=True))

    def kind(self, name: str, channel: Channel | None = None) -> Kind:
        """Without the channel itself, turns are answered all the same, with no draft."""
        if channel:
            self._channels[name] = channel

        def give_up(_job: Job, cause: str) -> None:
            if asked := self._turns.unanswered(name):
                self._fail(asked, "failed", cause)

        return Kind(f"turn/{name}", partial(self._take_turn, name, channel), on_failure=give_up)

    def store(self, channel: str, arrivals: Sequence[Arrival]) -> None:
        """For a job's commit, with messages that were on the record when they came."""
        self._store(channel, arrivals)
        self._remark(channel, zip(arrivals, self._hear(channel, arrivals), strict=True))

    def _store(self, channel: str, arrivals: Sequence[Arrival]) -> tuple[int, dict[int, Arrival]]:
        """Returns the id of the newest message, and by their place the arrivals that must not be stored."""
        newest, aside = 0, {}
        with self._db.write():
            for place, arrival in enumerate(arrivals):
                match self._take(channel, arrival):
                    case int(added):
                        newest = added
                    case Arrival() as unstored:
                        aside[place] = unstored
            if newest:
                self._ledger.hurry([f"turn/{channel}"])
        return newest, aside

    def _take(self, channel: str, arrival: Arrival) -> int | Arrival | None:
        """Returns its id if it has become a message, or what is to be answered off the record."""
        text, name = arrival.text, arrival.source_id or uuid.uuid4().hex
        if self._ledger.get(f"command/{channel}:{name}"):  # Delivered twice.
            return None
        if len(text) > MAX_MESSAGE_CHARS:
            self.notify(channel, name, "too_long", length=len(text), limit=MAX_MESSAGE_CHARS)
            return None
        if arrival.origin == Origin.USER and (command := parse_command(text) or self._awaited(channel, text)):
            rests = self._take_command(channel, name, *command, pressed=arrival.pressed)
            return replace(arrival, text=rests[0]) if rests else None
        if self.off_record.is_on(channel):
            return arrival
        if added := self._messages.add(
            text, arrival.origin, channel, arrival.time, source_id=arrival.source_id
        ):
            self._ledger.add(f"turn/{channel}", added)
        return added

    def _remark(self, channel: str, remarks: Iterable[tuple[Arrival, list[Said]]]) -> None:
        with self._db.write():
            for arrival, answers in remarks:
                for number, said in enumerate(answers):
                    self._outbox.put(channel, f"{arrival.source_id or uuid.uuid4().hex}/{number}", said)

    def _hear(self, channel: str, arrivals: Sequence[Arrival]) -> list[list[Said]]:
        """What to say at once to each. They may be stored already."""
        lately = self._turns.lately(self._clock(), tuple(self.off_record.aside[channel]))
        new, remarks = {arrival.text for arrival in arrivals}, []
        earlier = [text for text in lately if text not in new]
        for arrival in arrivals:
            is_typed = arrival.origin == Origin.USER and not arrival.pressed
            moment = Moment(arrival.text[:MAX_MESSAGE_CHARS], earlier=tuple(earlier))
            remarks.append([said for hook in self._hooks.on_arrival if is_typed for said in hook(moment)])
            earlier += [moment.text] * is_typed
        return remarks

    def _awaited(self, channel: str, text: str) -> tuple[str, str] | None:
        hooks = () if self.off_record.is_on(channel) else self._hooks.awaiting
        return next((parse_command(command) for hook in hooks if (command := hook(text))), None)

    def _take_command(
        self, channel: str, name: str, command: str, argument: str, pressed: str | None
    ) -> list[str]:
        """Returns the message in `/offrecord some message`."""
        if command != OFF_RECORD:
            self._ledger.add(
                f"command/{channel}", name, {"name": command, "argument": argument, "pressed": pressed}
            )
        elif not self._outbox.has(channel, name):  # Delivered twice, it would switch back.
            was_on = self.off_record.is_on(channel)
            wanted = {"": not was_on, "on": True, "off": False}.get(argument.lower())
            if wanted is not None or not was_on:
                self._outbox.put(channel, name, self.off_record.switch(channel, on=wanted is not False))
            return [argument] if wanted is None else []
        return []

    def _unanswered(self, channel: str) -> list[Message]:
        self.prepare(channel)
        return self._turns.unanswered(channel)

    async def _take_turn(self, name: str, channel: Channel | None, job: Job) -> Commit | None:
        attempt = _Attempt(asked=await asyncio.to_thread(self._unanswered, name))
        if not attempt.asked:  # They joined an earlier turn.
            return None

        def save(taken: list[Step]) -> None:
            self._ledger.checkpoint(job, {"steps": [asdict(step) for step in taken]})

        steps = Steps(self._toolbox, _STEPS.validate_python(job.payload.get("steps", [])), save)
        self._attempts[name] = attempt
        try:
            async with channel.draft(attempt.asked[0].id) if channel else nullcontext(lambda _: None) as show:
                reply = await self._write(name, attempt, steps, show)
        except NotNow as problem:
            last = str(attempt.asked[-1].id)
            await asyncio.to_thread(self.notify, name, last, "model_unavailable", cause=problem)
            raise NotNow(
                str(problem), problem.wait or min(RETRY_STEP * job.claims, MAX_RETRY_WAIT)
            ) from problem
        except Exception as error:  # noqa: BLE001
            outcome: Outcome = "refused" if isinstance(error, ModelRefused) else "failed"
            return partial(self._fail, attempt.asked, outcome, explain(job.key, error))
        finally:
            del self._attempts[name]
        return partial(
            self._close, attempt.asked, "stopped" if attempt.stopped else "answered", steps.taken, reply
        )

    async def _write(self, name: str, attempt: _Attempt, steps: Steps, show: Show) -> str:
        def note(text: str) -> None:
            attempt.shown = text
            show(text)

        while True:
            attempt.task = asyncio.create_task(self._driver.answer(attempt.asked, steps, note))
            try:
                return await attempt.task
            except asyncio.CancelledError:
                if (this := asyncio.current_task()) and this.cancelling():  # The process is stopping.
                    raise
            if attempt.stopped:
                return attempt.shown.strip()
            attempt.asked = await asyncio.to_thread(self._turns.unanswered, name)

    def _fail(self, asked: Sequence[Message], outcome: Outcome, cause: str) -> None:
        self.notify(asked[0].channel, str(asked[0].id), "turn_failed", cause=cause)
        self._close(asked, outcome, (), "")

    def _close(self, asked: Sequence[Message], outcome: Outcome, steps: Sequence[Step], reply: str) -> None:
        """One transaction: the turn, its reply, the delivery, and what follows."""
        channel, turn_id, last = asked[0].channel, asked[0].id, asked[-1].id
        self._turns.close(asked, outcome, steps)
        if reply:
            last = (
                self._messages.add(reply, Origin.COMPANION, channel, self._clock(), turn_id=turn_id) or last
            )
            self._outbox.put(channel, f"reply/{turn_id}", Said(reply))
        if outcome == "stopped":
            self.notify(channel, str(turn_id), "stopped")
        for follow in self._hooks.after_turn:
            follow(last)
