"""Brings a database to the current format. Revisions are numbered files in `versions/`."""

from pathlib import Path

import sqlalchemy as sa
from filelock import FileLock

from companion.core.errors import Problem

FOLDER = Path(__file__).parent


def migrate(engine: sa.Engine, file: Path) -> None:
    known = sorted(path.name[:4] for path in (FOLDER / "versions").glob("[0-9]*.py"))
    with engine.connect() as connection:
        started = sa.inspect(connection).has_table("alembic_version")
        current = connection.scalar(sa.text("SELECT version_num FROM alembic_version")) if started else None
        if current == known[-1]:
            return
        if current and current not in known:
            raise Problem(f"{file} was written by a newer companion. Upgrade to open it.")

        # Imported only now: it would double the start-up time of a quick command.
        from alembic import command
        from alembic.config import Config

        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
        with FileLock(file.with_suffix(".lock")):
            connection.exec_driver_sql("PRAGMA journal_mode=WAL")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            command.upgrade(config, "head")
            connection.commit()
