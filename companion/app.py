"""What one process shares among the people that it serves."""

import asyncio
import threading
from contextlib import suppress
from itertools import starmap
from pathlib import Path

from companion.core.clock import Clock, system_clock
from companion.core.config import Config
from companion.core.config_file import load_config
from companion.core.errors import Problem
from companion.core.files import Resources
from companion.core.home import OWNER, Home
from companion.core.household import config_of, saved_at
from companion.core.regions import region_of
from companion.core.texts import texts_in
from companion.jobs.presence import Presence
from companion.jobs.scheduler import Offer, Scheduler
from companion.llm.engines import Engines
from companion.person import Person
from companion.voice.speaker import Speaker
from companion.voice.transcriber import Transcriber
from companion.wiring import Shared, assemble
from companion.world.public import Fetch, fetch

QUIET_SECONDS = 10  # The pause in a conversation after which the embedded model turns to background work.


class App:
    def __init__(
        self, home: Home, config: Config, clock: Clock = system_clock, quiet_seconds: float = QUIET_SECONDS
    ) -> None:
        self.home = home
        self.clock = clock
        self.presence = Presence(home)
        self.fetch: Fetch = fetch
        self._quiet_seconds = quiet_seconds
        self._opening = threading.Lock()
        self._saved_at: dict[Path, int] = {}
        self._open(config)

    def reopen(self, config: Config) -> None:
        """With other settings. Whatever was running on the old ones must have stopped."""
        self._shut()
        self._open(config)

    def _open(self, config: Config) -> None:
        self.config = config  # That of the person whom the home is opened as.
        self.texts = texts_in(config.language)
        self.engines = Engines(self.home.run, quiet_seconds=self._quiet_seconds)
        self.transcriber = Transcriber(config.voice.stt, config.voice.idle_seconds)
        self.speaker = Speaker(config.voice.tts, config.voice.idle_seconds, region_of(config.timezone.key))
        self._backing_up = asyncio.Lock()
        self._people: dict[str, Person] = {}

    def person(self, name: str | None = None) -> Person:
        name = name or self.home.person
        with self._opening:
            if name not in self._people:
                shared = Shared(
                    self.presence, self.engines, self.transcriber, self.speaker, self.fetch, self._backing_up
                )
                self._people[name] = assemble(self.home.of(name), shared, self.config_of(name), self.clock)
            return self._people[name]

    def config_of(self, name: str) -> Config:
        if name == self.home.person:
            return self.config
        return config_of(self.home.of(name), self.config if self.home.person == OWNER else None)

    def config_after_a_move(self) -> Config | None:
        """The settings, if anyone's have come to name another time zone. Quick while they are untouched."""

        def has_moved(name: str, old: Config) -> bool:
            with suppress(Problem):  # One guest's slip must not hide another's move.
                return config_of(self.home.of(name), shared).timezone != old.timezone
            return False

        known = {self.home.person: self.config} | {p.name: p.config for p in [*self._people.values()]}
        with suppress(Problem, OSError):  # One may be halfway through an edit.
            if (saved := saved_at(self.home)) != self._saved_at:
                shared, self._saved_at = load_config(self.home), saved
                if any(starmap(has_moved, known.items())):
                    return config_of(self.home, shared)
        return None

    def names(self) -> list[str]:
        return self.home.names()

    def resources(self, name: str | None = None) -> Resources:
        return self.home.resources(name or self.home.person)

    def scheduler(self, person: Person, offer: Offer | None = None) -> Scheduler:
        return Scheduler(person.db, person.ledger, self.clock, person.config.timezone, offer)

    def close(self) -> None:
        self._shut()
        self.presence.close()

    def _shut(self) -> None:
        for person in self._people.values():
            person.close()
        self.transcriber.close()
        self.speaker.close()
