"""One person's SQLite database.

Everything that touches it is synchronous, and async code calls it through `asyncio.to_thread`.
A transaction belongs to its thread, so it cannot span an `await`, and `write()` blocks nest:
several stores commit together simply by being called inside one.
"""

import json
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NoReturn

import sqlalchemy as sa
from sqlalchemy.dialects.sqlite import insert

from companion.core.errors import Problem
from companion.core.migrations import migrate
from companion.core.sqlite import (
    BUSY_SECONDS,
    CORRUPT,
    GENERIC,
    Damaged,
    code_of,
    dbapi2,
    explained,
    prepare,
    problem_of,
)
from companion.core.texts import Cause

_ERRORS = (sa.exc.DatabaseError, dbapi2.DatabaseError)

metadata = sa.MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
    }
)

cursors = sa.Table(
    "cursors",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("position", sa.Integer, nullable=False),
)
_POSITION = sa.select(cursors.c.position).where(cursors.c.name == sa.bindparam("name"))
_ADVANCE = insert(cursors).on_conflict_do_update(set_={"position": insert(cursors).excluded.position})


class Instant(sa.TypeDecorator[datetime]):
    """An aware time, stored in UTC."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


# For a statement that is built once. It takes `ids` as a JSON list.
LISTED = sa.select(sa.func.json_each(sa.bindparam("ids", type_=sa.Text)).table_valued("value"))


def listed(ids: Iterable[int]) -> sa.Select[*tuple[Any, ...]]:
    """For `in_`, as one parameter: SQLite limits how many a statement may have."""
    return sa.select(sa.func.json_each(json.dumps(list(ids))).table_valued("value"))


class Mended(Problem):
    """It met a damaged index, which has been rebuilt since."""


class _Open(threading.local):
    connection: sa.Connection | None = None  # Of the transaction that is writing.
    reader: sa.Connection | None = None
    is_mending = False
    on_commit: list[Callable[[], object]]


class Database:
    def __init__(self, file: Path) -> None:
        file.parent.mkdir(mode=0o700, exist_ok=True)
        self.file = file
        # Rebuilds the indexes that are damaged, and tells if there were any. Raises `Damaged` for the rest.
        self.rebuild: Callable[[], bool] | None = None
        self._engine = sa.create_engine(
            sa.URL.create("sqlite", database=str(file)),
            module=dbapi2,
            connect_args={"isolation_level": None, "timeout": BUSY_SECONDS},
            hide_parameters=True,  # Errors are logged, and parameters are the user's words.
            max_overflow=-1,
            pool_use_lifo=True,  # The connection last used has the statements and pages at hand.
        )
        sa.event.listen(self._engine, "connect", prepare)
        self._open = _Open()
        # Threads queue here, since SQLite's own wait for a writer sleeps in coarse steps.
        self._writer = threading.Lock()
        self._mending = threading.Lock()
        self._damage: str | None = None
        with explained(file), ExitStack() as failing:
            failing.callback(self.close)  # A service tries again every few seconds.
            migrate(self._engine, file)
            failing.pop_all()

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        if connection := self._open.connection or self._open.reader:
            yield connection
            return
        try:
            with self._engine.connect() as connection:
                self._open.reader = connection
                try:
                    yield connection
                finally:
                    self._open.reader = None
        except _ERRORS as error:
            self._explain(error)

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """The reads inside it see one state of the database, whoever writes meanwhile."""
        with self.read() as connection:
            if not self._open.connection:
                connection.exec_driver_sql("BEGIN")
            yield

    @contextmanager
    def write(self) -> Iterator[sa.Connection]:
        if self._open.connection:
            yield self._open.connection
            return
        try:
            with self._writer, self._engine.begin() as connection:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
                self._open.connection, self._open.on_commit = connection, []
                try:
                    yield connection
                finally:
                    self._open.connection = None
        except _ERRORS as error:
            self._explain(error)
        for callback in list(self._open.on_commit):
            callback()

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """If it raises, what it wrote is taken back, and a transaction around it can go on."""
        with self.write() as connection, connection.begin_nested():
            yield

    @contextmanager
    def rehearsal(self) -> Iterator[None]:
        """What is written inside it can be read there, and is then taken back."""
        with self.write() as connection:
            savepoint = connection.begin_nested()
            try:
                yield
            finally:
                savepoint.rollback()

    def after_commit(self, callback: Callable[[], object]) -> None:
        """Call this inside `write()`."""
        self._open.on_commit.append(callback)

    def rows(self, query: sa.Executable, **parameters: object) -> list[sa.Row[*tuple[Any, ...]]]:
        with self.read() as connection:
            return list(connection.execute(query, parameters))

    def plain(self, query: str, **parameters: object) -> list[Any]:
        """Straight to the driver, for search: SQLAlchemy's own share would be a third of its time."""
        with self.read() as connection:
            return list(connection.connection.cursor().execute(query, parameters))

    def value(self, query: sa.Executable, **parameters: object) -> Any:
        with self.read() as connection:
            return connection.scalar(query, parameters)

    def change(self, statement: sa.Executable, **parameters: object) -> int:
        """Run one writing statement; returns how many rows it touched."""
        with self.write() as connection:
            return connection.execute(statement, parameters).rowcount

    def insert(self, table: sa.Table, **values: object) -> int:
        """Returns the new row's id."""
        with self.write() as connection:
            return connection.execute(table.insert(), values).lastrowid

    def position(self, reader: str) -> int:
        """The last id that a reader has dealt with."""
        return self.value(_POSITION, name=reader) or 0

    def advance(self, reader: str, position: int) -> None:
        self.change(_ADVANCE, name=reader, position=position)

    def empty_log(self) -> bool:
        """Truncate the write-ahead log, which holds old pages. False if a reader is in the way."""
        with self.read(), self._writer:  # Of two at once, SQLite turns one away without waiting.
            return not self.plain("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]

    def check(self) -> bool:
        """Read all of it, and return whether an index had to be rebuilt. Raises `Damaged`."""
        with self._mending:
            self._open.is_mending, self._damage = True, None
            try:
                return bool(self.rebuild and self.rebuild())
            except Damaged as damage:
                self._damage = damage.finding
                raise
            finally:
                self._open.is_mending = False

    def close(self) -> None:
        self._engine.dispose()

    def _explain(self, error: Exception) -> NoReturn:
        """Only once the transaction is over: inside it, a `Problem` could be caught and the rest commit."""
        if self._open.reader:
            raise error
        # The search extensions report some damage with the generic code.
        if (code := code_of(error)) in (CORRUPT, GENERIC) and self.rebuild and not self._open.is_mending:
            if self._damage:  # Known already, and a check takes seconds.
                raise Damaged(self.file, self._damage) from error
            was_met_before = self._mending.locked() or code == CORRUPT
            if self.check() or was_met_before:
                raise Mended(Cause("index_rebuilt")) from error
        raise problem_of(error, self.file) or error
