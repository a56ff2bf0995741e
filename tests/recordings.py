"""Sound and pictures, made on the spot."""

import io
import re
import shutil
import subprocess
from functools import cache

import av
import numpy as np
import pytest
from PIL import Image

from companion.voice import audio

RATE = 16_000


@cache
def speech(text, voice="en-us", pace=160):
    """By espeak-ng, which shares no model with the product's voice."""
    program = shutil.which("espeak-ng") or pytest.skip("espeak-ng is not installed")
    wav = subprocess.run(
        [program, "--stdout", "-v", voice, "-s", str(pace), text], capture_output=True, check=True
    )
    return audio.decode(wav.stdout, RATE)


def silence(seconds):
    return np.zeros(int(seconds * RATE), np.float32)


def tone(seconds):
    return np.sin(np.arange(int(seconds * RATE), dtype=np.float32) / 6) / 4


def recorded(samples, container="ogg", codec="libopus", *, filmed=False):
    content = io.BytesIO()
    with av.open(content, "w", format=container) as file:
        picture = file.add_stream("mpeg4", 1, width=64, height=64) if filmed else None
        sound = file.add_stream(codec, RATE, layout="mono")
        if picture:
            file.mux([*picture.encode(av.VideoFrame(64, 64, "yuv420p")), *picture.encode(None)])
        frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
        frame.sample_rate, frame.pts = RATE, 0
        file.mux([*sound.encode(frame), *sound.encode(None)])
    return content.getvalue()


def voice_note(text, voice="en-us"):
    return recorded(speech(text, voice))


def photo(colour="red", size=(64, 48), kind="JPEG", **options):
    content = io.BytesIO()
    Image.new("RGB", size, colour).save(content, kind, **options)
    return content.getvalue()


def word_errors(said, heard):
    """Words changed, left out or added."""
    said, heard = (re.findall(r"[\w']+", text.lower()) for text in (said, heard))
    costs = list(range(len(heard) + 1))
    for row, word in enumerate(said, 1):
        diagonal, costs[0] = costs[0], row
        for column, other in enumerate(heard, 1):
            best = min(costs[column] + 1, costs[column - 1] + 1, diagonal + (word != other))
            diagonal, costs[column] = costs[column], best
    return costs[-1]
