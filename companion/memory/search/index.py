"""The indexes of one shelf. All of them can be rebuilt from its table.

`<shelf>_words` (FTS5) and `entries` are kept up to date at once. `<shelf>_bits` (sqlite-vec) and
`<shelf>_vectors` follow when the embedder gets to them.
"""

from __future__ import annotations

import json
from collections.abc import Collection, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import sqlalchemy as sa
from sqlalchemy.dialects.sqlite import insert

from companion.core.db import Database, metadata
from companion.core.deferred import np
from companion.memory.facts import as_said
from companion.memory.search.keywords_only import Embedder
from companion.memory.search.shelves import VIEWS, Shelf
from companion.memory.search.traits import LATELY, Reader
from companion.memory.sensitive import sounds_sensitive
from companion.memory.words import STOP_WORDS, root, words

if TYPE_CHECKING:
    from companion.llm.embeddings import Meaning

WORDS_BATCH = 2000
EMBED_BATCH = 256
WORDS_A_TEXT = 64
SITTING_SECONDS = 2 * 3600  # A longer silence starts a new sitting.
RESCORED = 100  # Sign bits find these, in a time that grows with their number. Exact vectors order them.
CROWDED, NEAR = 30_000, 0.39  # Of so many rows, enough tend to differ in at most this share of their bits.
SCANNED = 2000  # Of the rows in a period, the latest are compared one by one.

Ids: TypeAlias = "np.typing.NDArray[np.int64]"
Vectors: TypeAlias = "np.typing.NDArray[np.float32]"
Interval = tuple[float, float]  # In Unix seconds.

entries = sa.Table(
    "entries",
    metadata,
    sa.Column("shelf", sa.Text, primary_key=True),
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("sitting", sa.Integer, nullable=False),  # The id of its first row.
    sa.Column("time", sa.Integer, nullable=False),
    sa.Column("speaker", sa.Text, nullable=False),
    sa.Column("traits", sa.LargeBinary, nullable=False),
    sa.Index(None, "shelf", "time"),
    sa.Index(None, "shelf", "speaker"),
    sqlite_with_rowid=False,
)
embedded = sa.Table(
    "embedded",
    metadata,
    sa.Column("shelf", sa.Text, primary_key=True),
    sa.Column("embedder", sa.Text, nullable=False),
    sa.Column("position", sa.Integer, nullable=False),
)
_LISTED = "(SELECT value FROM json_each(:ids))"
_COSINE = "coalesce(1 - vec_distance_cosine(vec_int8(vector), vec_int8(:vector)), 0)"


class Entry(NamedTuple):
    id: int
    sitting: int
    time: int
    speaker: str
    traits: str  # In hex, like `word_bits`.
    cosine: float
    word_bits: str


class Fence(NamedTuple):
    """Keeps a search to some rows, or away from them."""

    ids: Ids
    is_inside: bool = False

    def lets(self, ids: Ids) -> Ids:
        return ids[np.isin(ids, self.ids) == self.is_inside] if len(self.ids) or self.is_inside else ids


class Index:
    def __init__(self, db: Database, shelf: Shelf, embedder: Embedder) -> None:
        self._db = db
        self.shelf = shelf
        self._embedder = embedder
        view = self._view = VIEWS[shelf]
        limit = sa.bindparam("limit", type_=sa.Integer)
        self._after = view.select().where(view.c.id > sa.bindparam("id")).order_by(view.c.id).limit(limit)
        self._upto = (
            view.select().where(view.c.id <= sa.bindparam("id")).order_by(view.c.id.desc()).limit(LATELY)
        )
        self._words_reader = f"{shelf}_words"

    def add_words(self) -> bool:
        """Take in the next rows; False if there were none."""
        with self._db.write() as connection:
            position = self._db.position(self._words_reader)
            if not (rows := self._db.rows(self._after, id=position, limit=WORDS_BATCH)):
                return False
            connection.exec_driver_sql(
                f"INSERT INTO {self.shelf}_words (rowid, words) VALUES (?, ?)",
                [(row.id, " ".join(words(row.text))) for row in rows],
            )
            connection.execute(entries.insert(), self._entries_of(rows, position))
            self._db.advance(self._words_reader, rows[-1].id)
        return True

    def add_vectors(self) -> int:
        """Embed the next rows, and return how many. Raises ModelUnavailable."""
        position = self._position()
        if not (rows := self._db.rows(self._after, id=position, limit=EMBED_BATCH)):
            return 0
        is_remote = self._embedder.is_remote
        sent = [row for row in rows if not (is_remote and (row.sensitive or sounds_sensitive(row.text)))]
        meanings = self._embedder.embed(
            [as_said(row.text) if self.shelf == "fact" else row.text for row in sent], "document"
        )
        with self._db.write():
            if self._position() == position:  # Otherwise another process got there first.
                # What was forgotten meanwhile must not come back as a vector.
                left = {row.id for row in self._db.rows(self._after, id=position, limit=EMBED_BATCH)}
                pairs = [(row, m) for row, m in zip(sent, meanings, strict=True) if row.id in left]
                self._store(pairs, is_first=not position, position=rows[-1].id)
        return len(rows)

    def lacks_vectors(self) -> int:
        unread = self._view.c.id > self._position()
        return int(self._db.value(sa.select(sa.func.count()).where(unread)))

    def has_vectors(self) -> bool:
        """False too if they were made by another embedder, and so cannot be compared."""
        return self._position() > 0 and self._has_tables()

    def remove(self, ids: Collection[int]) -> None:
        """For good: merging the keyword index is what drops a deleted row's words from it."""
        with self._db.write():
            self.blank(ids)
            self._run(f"DELETE FROM entries WHERE shelf = :shelf AND id IN {_LISTED}", ids=json.dumps([*ids]))
            self._run(f"INSERT INTO {self.shelf}_words ({self.shelf}_words) VALUES ('optimize')")

    def blank(self, ids: Collection[int]) -> None:
        """They match nothing from now on, and keep their place among their neighbours."""
        for table in ("words", "bits", "vectors") if self._has_tables() else ("words",):
            self._run(f"DELETE FROM {self.shelf}_{table} WHERE rowid IN {_LISTED}", ids=json.dumps([*ids]))

    def clear_words(self) -> None:
        with self._db.write():
            self._run(f"INSERT INTO {self.shelf}_words ({self.shelf}_words) VALUES ('delete-all')")
            self._run("DELETE FROM entries WHERE shelf = :shelf")
            self._db.advance(self._words_reader, 0)

    def clear_vectors(self) -> None:
        self._run("DELETE FROM embedded WHERE shelf = :shelf")

    def size(self) -> int:
        """Near enough: ids have few gaps."""
        return self._run("SELECT max(id) FROM entries WHERE shelf = :shelf")[0][0] or 0

    def holding(self, word: str, *, any_ending: bool = False) -> Ids:
        """The rows with a word, in order. Fetched as one string, which is far quicker than a row each."""
        wanted = f'"{root(word)}"*' if any_ending and len(word) > 2 else f'"{word}"'
        [(listed,)] = self._run(f"SELECT group_concat(rowid) FROM {self.shelf}_words(:q)", q=wanted)
        return ids_in(listed)

    def nearest(self, vector: Vectors) -> dict[int, float]:
        closest = f"SELECT rowid FROM {self.shelf}_bits WHERE bits MATCH vec_bit(:bits) AND k = {RESCORED}"
        find = partial(self._cosines, vector=vector, bits=_bits(vector))
        if self.size() > CROWDED:  # Most of the time would go on ranking rows that are nowhere near.
            near = find(f"{closest} AND distance <= {int(NEAR * len(vector))}")
            if len(near) == RESCORED:
                return near
        return find(closest)

    def among(self, ids: Collection[int], vector: Vectors | None) -> dict[int, float]:
        """Each with its cosine, compared one by one."""
        found = dict.fromkeys(ids, 0.0)
        return found if vector is None else found | self._cosines(_LISTED, vector, ids=json.dumps([*found]))

    def within(self, intervals: Sequence[Interval], fence: Fence) -> list[int]:
        during = f"""SELECT entries.id FROM json_each(:intervals) CROSS JOIN entries
                     WHERE shelf = :shelf AND time BETWEEN value ->> 0 AND value ->> 1
                     AND (entries.id IN {_LISTED}) = :is_inside
                     ORDER BY time DESC LIMIT {SCANNED}"""
        fenced = {"ids": json.dumps(fence.ids.tolist()), "is_inside": fence.is_inside}
        return self._each("id", f"({during})", intervals=json.dumps(intervals), **fenced)

    def upto(self, ids: Ids, time: float) -> list[int]:
        rows = f"entries WHERE shelf = :shelf AND id IN {_LISTED} AND +time <= :time"
        return self._each("id", rows, ids=json.dumps(ids.tolist()), time=time)

    def read(self, ids: Collection[int], vector: Vectors | None) -> list[Entry]:
        """In order of id."""
        meaning, joined = "0, ''", ""
        if vector is not None:
            meaning = f"iif(vector IS NULL, 0, {_COSINE}), hex(word_bits)"
            joined = f"LEFT JOIN {self.shelf}_vectors USING (id)"
        found = self._each(
            f"json_array(id, sitting, time, speaker, hex(traits), {meaning})",
            f"entries {joined} WHERE shelf = :shelf AND id IN {_LISTED}",
            ids=json.dumps(list(ids)),
            vector=None if vector is None else _bytes(vector),
        )
        return sorted(map(Entry._make, found))

    def speakers(self) -> list[str]:
        """Hops from one name to the next, which is quick however many rows each has."""
        query = """WITH RECURSIVE names (name) AS (
                     SELECT '' UNION ALL
                     SELECT (SELECT min(speaker) FROM entries WHERE shelf = :shelf AND speaker > name)
                     FROM names WHERE name IS NOT NULL)
                   SELECT name FROM names WHERE name > ''"""
        return [row[0] for row in self._run(query)]

    def _entries_of(self, rows: Sequence[Any], position: int) -> list[dict[str, object]]:
        earlier = self._db.rows(self._upto, id=position)[::-1]
        reader = Reader(row.text for row in earlier)
        previous = earlier[-1] if earlier else None
        sitting = self.read([previous.id], None)[0].sitting if previous else 0
        made: list[dict[str, object]] = []
        for row in rows:
            follows = previous and previous.thread == row.thread
            if not (
                previous and follows and abs(row.time - previous.time).total_seconds() <= SITTING_SECONDS
            ):
                sitting = row.id
            entry = {"shelf": self.shelf, "id": row.id, "sitting": sitting, "time": int(row.time.timestamp())}
            made.append(
                entry | {"speaker": row.speaker or "", "traits": bytes(reader.read(row.text, row.origin))}
            )
            previous = row
        return made

    def _store(self, meanings: Sequence[tuple[Any, Meaning]], *, is_first: bool, position: int) -> None:
        for table in ("bits", "vectors") if is_first else ():
            self._run(f"DROP TABLE IF EXISTS {self.shelf}_{table}")
        if meanings and not self._has_tables():
            width = 8 * len(_bits(meanings[0][1].vector))
            self._run(f"CREATE VIRTUAL TABLE {self.shelf}_bits USING vec0(bits bit[{width}])")
            self._run(
                f"CREATE TABLE {self.shelf}_vectors (id INTEGER PRIMARY KEY, vector BLOB, word_bits BLOB)"
            )
        for row, meaning in meanings:
            if not row.apart:
                self._run(
                    f"INSERT INTO {self.shelf}_bits (rowid, bits) VALUES (:id, vec_bit(:bits))",
                    id=row.id,
                    bits=_bits(meaning.vector),
                )
            self._run(
                f"INSERT INTO {self.shelf}_vectors VALUES (:id, :vector, :word_bits)",
                id=row.id,
                vector=_bytes(meaning.vector),
                word_bits=_bits(telling_words(meaning)[:WORDS_A_TEXT]),
            )
        progress = {"embedder": self._embedder.name, "position": position}
        self._db.change(
            insert(embedded).values(shelf=self.shelf, **progress).on_conflict_do_update(set_=progress)
        )

    def _cosines(self, ids_query: str, vector: Vectors, **parameters: object) -> dict[int, float]:
        rows = f"{self.shelf}_vectors WHERE id IN (SELECT * FROM ({ids_query}))"
        return dict(self._each(f"json_array(id, {_COSINE})", rows, vector=_bytes(vector), **parameters))

    def _position(self) -> int:
        query = "SELECT total(position) FROM embedded WHERE shelf = :shelf AND embedder = :name"
        return int(self._run(query, name=self._embedder.name)[0][0])

    def _has_tables(self) -> bool:
        return bool(self._run("SELECT 1 FROM sqlite_schema WHERE name = :shelf || '_vectors'"))

    def _each(self, value: str, rows: str, /, **parameters: object) -> list[Any]:
        """Fetched as one string. The driver lets go of the interpreter for each row, and beside a busy
        thread waits a third of a millisecond to get it back."""
        [(listed,)] = self._run(f"SELECT json_group_array({value}) FROM {rows}", **parameters)
        return list(json.loads(listed))

    def _run(self, query: str, **parameters: object) -> list[Any]:
        return self._db.plain(query, shelf=self.shelf, **parameters)


def ids_in(listed: str | None) -> Ids:
    """From `group_concat`."""
    return np.fromstring(listed or "", np.int64, sep=",")


def move_in_time(db: Database, shelf: Shelf, row_id: int) -> None:
    """Call this when a row's time has changed."""
    time = db.value(sa.select(VIEWS[shelf].c.time).where(VIEWS[shelf].c.id == row_id))
    db.change(entries.update().filter_by(shelf=shelf, id=row_id).values(time=int(time.timestamp())))


def telling_words(meaning: Meaning, without: Collection[str] = ()) -> Vectors:
    """The vectors of the words that carry meaning."""
    is_telling = [word.isalnum() and word not in STOP_WORDS and word not in without for word in meaning.words]
    return meaning.word_vectors.compress(is_telling, axis=0)


def _bits(vectors: Vectors) -> bytes:
    return np.packbits(vectors > 0).tobytes()


def _bytes(vector: Vectors) -> bytes:
    """One byte a dimension. A cosine ignores length, so each vector can use the whole range."""
    return bytes((vector * (127 / max(abs(vector).max(), 1e-9))).round().astype("int8").tobytes())
