"""Files sent in the web chat, kept until they have been read. Off the record they never reach the disk."""

import os
import uuid
from pathlib import Path

from companion.chat.files import Files, sent_in
from companion.chat.senses import attachment_of
from companion.core.errors import Problem
from companion.core.texts import Cause


class Uploads:
    def __init__(self, folder: Path, files: Files) -> None:
        self._folder = folder
        self._files = files
        self._in_memory: dict[str, bytes] = {}

    def keep(self, content: bytes, *, on_disk: bool) -> str:
        file_id = uuid.uuid4().hex
        if not on_disk:
            self._in_memory[file_id] = content
            return file_id
        self._folder.mkdir(mode=0o700, exist_ok=True)
        with (self._folder / file_id).open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        return file_id

    def read(self, file_id: str) -> bytes:
        if file_id in self._in_memory:
            return self._in_memory.pop(file_id)
        try:
            return (self._folder / file_id).read_bytes()
        except FileNotFoundError:
            raise Problem(Cause("upload_gone")) from None

    def drop(self, file_id: str) -> None:
        self._in_memory.pop(file_id, None)
        (self._folder / file_id).unlink(missing_ok=True)

    def sweep(self) -> None:
        """Drop those that no job waits for, as after a crash."""
        owed = {attachment_of(sent_in(job)).file_id for job in self._files.owed()}
        for file in self._folder.glob("*"):
            if file.name not in owed:
                file.unlink(missing_ok=True)
