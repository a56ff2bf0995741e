"""Reads and writes sound with PyAV, which brings its own FFmpeg."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from companion.core.errors import Problem

MAX_SECONDS = 600
NOTE_RATE = 24_000
TOO_LONG = f"it is longer than {MAX_SECONDS // 60} minutes. Send it in parts."

Samples = NDArray[np.float32]

# Among the formats left out are playlists, which would have FFmpeg open the files and addresses in them.
_ONLY_SOUND = {
    "format_whitelist": "ogg,mp3,wav,flac,aac,aiff,amr,asf,caf,mov,matroska",
    "protocol_whitelist": "none",
}


@dataclass(frozen=True)
class Note:
    ogg: bytes
    seconds: float


def decode(content: bytes, rate: int) -> Samples:
    """As one channel. The length is counted as it goes, since a file may lie about it."""
    import av

    parts: list[Samples] = []
    resampler, count = av.AudioResampler("flt", "mono", rate), 0
    try:
        with av.open(io.BytesIO(content), "r", options=_ONLY_SOUND, metadata_errors="ignore") as file:
            if not file.streams.audio:
                raise Problem("it has no sound track.")
            for frame in chain(file.decode(audio=0), [None]):
                for piece in resampler.resample(frame):
                    parts.append(np.asarray(piece.to_ndarray()[0], np.float32))
                    count += piece.samples
                if count > (MAX_SECONDS + 1) * rate:
                    raise Problem(TOO_LONG)
    except (av.FFmpegError, ValueError):
        parts = []
    if not parts:
        raise Problem("it is damaged, or is not audio. OGG, MP3, M4A, WAV and FLAC work.")
    return np.concatenate(parts)


def encode(samples: Samples, rate: int) -> Note:
    import av

    ogg = io.BytesIO()
    with av.open(ogg, "w", format="ogg") as file:
        # The default level, 10, takes four times as long.
        stream = file.add_stream("libopus", rate, {"compression_level": "5"}, layout="mono", bit_rate=32_000)
        frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
        frame.sample_rate = rate
        file.mux([*stream.encode(frame), *stream.encode(None)])
    return Note(ogg.getvalue(), len(samples) / rate)


def join(recordings: Sequence[bytes]) -> Note:
    """Sentences, each followed by a breath."""
    breath = np.zeros(NOTE_RATE // 5, np.float32)
    parts = [part for recording in recordings for part in (decode(recording, NOTE_RATE), breath)]
    return encode(np.concatenate(parts), NOTE_RATE)
