"""Finds a speech model by its name or path, and downloads it on first use."""

import re
from collections.abc import Callable
from pathlib import Path

from companion.core.errors import Problem
from companion.llm.weights import cached, download

PIPER_VOICES = "rhasspy/piper-voices"
_VOICE_NAME = re.compile(r"([a-z]{2,3})_[A-Z]{2}-([\w.]+)-(x_low|low|medium|high)")
_WHISPER_FILES = ["model.bin", "*config.json", "tokenizer.json", "vocabulary.*"]


def whisper_folder(name: str, *, fetch: bool = True) -> Path | None:
    """None if it has yet to be fetched."""
    from faster_whisper.utils import _MODELS

    if name not in _MODELS and (folder := Path(name).expanduser()).is_dir():
        if not all((folder / file).exists() for file in ("model.bin", "tokenizer.json")):
            raise Problem(
                f"{name} lacks model.bin or tokenizer.json. Convert it with ct2-transformers-converter."
            )
        return folder
    if name not in _MODELS and not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name):
        raise Problem(f"{name} is no Whisper model or folder. Set `voice.stt.model` to base, small or turbo.")
    return _finder(fetch)(_MODELS.get(name, name), _WHISPER_FILES, proof="model.bin")


def piper_file(name: str, *, fetch: bool = True) -> Path | None:
    """Likewise."""
    if name.endswith(".onnx") and (file := Path(name).expanduser()).is_file():
        return file
    if parts := _VOICE_NAME.fullmatch(name):
        path = f"{parts[1]}/{name.partition('-')[0]}/{parts[2]}/{parts[3]}/{name}.onnx"
        if not (folder := _finder(fetch)(PIPER_VOICES, [path, f"{path}.json"], proof=path)):
            return None
        if (folder / path).exists():
            return folder / path
    raise Problem(
        f"{name} is no Piper voice or .onnx file. Set `voice.tts.model` to a name such as en_GB-cori-high."
    )


def language_of(voice: str) -> str | None:
    """If its name tells."""
    parts = _VOICE_NAME.fullmatch(Path(voice).name.removesuffix(".onnx"))
    return parts and parts[1]


def _finder(fetch: bool) -> Callable[..., Path | None]:
    return download if fetch else cached
