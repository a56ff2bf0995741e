"""The keyword and vector indexes of one table of texts. Both can be rebuilt from it."""

import json
from collections.abc import Collection
from typing import TYPE_CHECKING

import sqlalchemy as sa
from sqlalchemy.dialects.sqlite import insert

from companion.core.db import Database, metadata
from companion.llm.embeddings import Embedder
from companion.memory.words import words

if TYPE_CHECKING:
    from companion.llm.embeddings import Vectors

EMBED_BATCH = 32
RESCORED = 200  # Sign bits find these; exact vectors then order them, which agrees with a full scan to 0.99.
_SCALE = 127

embedded = sa.Table(
    "embedded",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("embedder", sa.Text, nullable=False),
    sa.Column("position", sa.Integer, nullable=False),
)
_PROGRESS = sa.select(embedded.c.position).where(
    embedded.c.name == sa.bindparam("name"), embedded.c.embedder == sa.bindparam("embedder")
)


class Index:
    """Its tables are `<table>_words` (FTS5), `<table>_bits` (sqlite-vec) and `<table>_vectors`."""

    def __init__(self, db: Database, table: sa.Table, embedder: Embedder) -> None:
        self._db = db
        self._name = table.name
        self._embedder = embedder
        self._after = (
            sa.select(table.c.id, table.c.text).where(table.c.id > sa.bindparam("id")).order_by(table.c.id)
        )

    def add_words(self) -> None:
        """Take in the rows added since the last call."""
        reader = f"{self._name}_words"
        with self._db.write() as connection:
            if rows := self._db.rows(self._after, id=self._db.position(reader)):
                folded = [(row_id, " ".join(words(text))) for row_id, text in rows]
                connection.exec_driver_sql(f"INSERT INTO {reader} (rowid, words) VALUES (?, ?)", folded)
                self._db.advance(reader, rows[-1].id)

    def add_vectors(self) -> bool:
        """Embed the next few rows; False if there were none. Raises ModelUnavailable."""
        position = self._position()
        rows = self._db.rows(self._after.limit(EMBED_BATCH), id=position)
        if not rows:
            return False
        vectors = self._embedder.embed([row.text for row in rows], "document")
        with self._db.write() as connection:
            if self._position() != position:  # Another process got there first.
                return True
            if not position:
                self._start_afresh(connection, width=8 * len(_bits(vectors[0])))
            pairs = list(zip((row.id for row in rows), vectors, strict=True))
            connection.exec_driver_sql(
                f"INSERT INTO {self._name}_bits (rowid, bits) VALUES (?, vec_bit(?))",
                [(i, _bits(v)) for i, v in pairs],
            )
            connection.exec_driver_sql(
                f"INSERT INTO {self._name}_vectors VALUES (?, ?)", [(i, _bytes(v)) for i, v in pairs]
            )
            progress = {"embedder": self._embedder.name, "position": rows[-1].id}
            self._db.change(
                insert(embedded).values(name=self._name, **progress).on_conflict_do_update(set_=progress)
            )
        return True

    def lacks_vectors(self) -> bool:
        return bool(self._db.rows(self._after.limit(1), id=self._position()))

    def has_vectors(self) -> bool:
        """False too if they were made by another embedder, and so cannot be compared."""
        return self._position() > 0

    def matching(self, terms: Collection[str], limit: int) -> dict[int, float]:
        """BM25 scores of the best rows that hold any of the terms."""
        if not terms:
            return {}
        query = f"SELECT rowid, -rank FROM {self._name}_words(?) ORDER BY rank LIMIT ?"
        return self._scores(query, " OR ".join(f'"{term}"' for term in terms), limit)

    def nearest(self, vector: "Vectors", also: Collection[int]) -> dict[int, float]:
        """Cosines of the rows closest to a vector, and of those in `also`."""
        query = f"""
            SELECT id, 1 - vec_distance_cosine(vec_int8(vector), vec_int8(?)) FROM {self._name}_vectors
            WHERE id IN (SELECT rowid FROM {self._name}_bits WHERE bits MATCH vec_bit(?) AND k = {RESCORED}
                         UNION ALL SELECT value FROM json_each(?))"""
        return self._scores(query, _bytes(vector), _bits(vector), json.dumps(list(also)))

    def _scores(self, query: str, *parameters: object) -> dict[int, float]:
        with self._db.read() as connection:
            return {row[0]: row[1] or 0.0 for row in connection.exec_driver_sql(query, parameters)}

    def _position(self) -> int:
        return self._db.value(_PROGRESS, name=self._name, embedder=self._embedder.name) or 0

    def _start_afresh(self, connection: sa.Connection, width: int) -> None:
        for statement in (
            f"DROP TABLE IF EXISTS {self._name}_bits",
            f"DROP TABLE IF EXISTS {self._name}_vectors",
            f"CREATE VIRTUAL TABLE {self._name}_bits USING vec0(bits bit[{width}])",
            f"CREATE TABLE {self._name}_vectors (id INTEGER PRIMARY KEY, vector BLOB NOT NULL)",
        ):
            connection.exec_driver_sql(statement)


def _bits(vector: "Vectors") -> bytes:
    import numpy as np

    return np.packbits(vector > 0).tobytes()


def _bytes(vector: "Vectors") -> bytes:
    """One byte a dimension. A cosine ignores length, so each vector can use the whole range."""
    return bytes((vector * (_SCALE / max(abs(vector).max(), 1e-9))).round().astype("int8").tobytes())
