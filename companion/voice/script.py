"""What of a Markdown reply is fit to be read aloud."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import regex
from markdown_it import MarkdownIt
from markdown_it.token import Token

from companion.llm.identifiers import find, pieces
from companion.memory.words import sentences

MAX_CHARS = 3000  # Over three minutes.
SENTENCE_CHARS = 400  # Piper's memory grows faster than a sentence does.

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_ADDRESS = regex.compile(r"(?i)<?\b(?:\w+://|[a-z0-9-]++(?:\.[a-z0-9-]+)*?\.[a-z]{2,12}\b)\S*(?<![.,;:!?)])")
_SILENT = regex.compile(
    r"[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}\ufe0f\u20e3*_#~|`]\u200d?"
)
_LONG_NUMBER = regex.compile(r"\d(?:[ -]?\d){4}")
_WORD = regex.compile(r"[\p{L}\p{N}]")


@dataclass(frozen=True)
class Script:
    sentences: list[str]
    needs_text: bool  # It has something that cannot be heard, or that the listener would want to copy.


def script_of(markdown: str, region: str | None = None, *, discreet: bool = False) -> Script:
    """`discreet` leaves out phone numbers, emails and secrets, for a voice on another machine."""
    if len(markdown) > MAX_CHARS:
        return Script([], needs_text=True)
    identifiers = [span for span in find(markdown, region) if span.label != "DIGITS"]
    needs_text = bool(identifiers or _ADDRESS.search(markdown) or _LONG_NUMBER.search(markdown))
    for span in reversed(identifiers) if discreet else ():
        markdown = markdown[: span.start] + markdown[span.end :]
    blocks = _MARKDOWN.parse(markdown)
    kinds = {token.type for block in blocks for token in (block, *(block.children or ()))}
    needs_text |= bool(kinds & {"fence", "code_block", "code_inline", "table_open", "link_open", "image"})
    lines = (_SILENT.sub(" ", _ADDRESS.sub("", line)) for line in _prose(blocks))
    parts = (pieces(sentence, SENTENCE_CHARS) for line in lines for sentence in _sentences(line))
    spoken = [" ".join(part.split()) for part in chain.from_iterable(parts) if _WORD.search(part)]
    return Script(spoken, needs_text or not spoken)


def _prose(blocks: list[Token]) -> Iterator[str]:
    is_in_table = False
    for block in blocks:
        is_in_table = block.type == "table_open" or (is_in_table and block.type != "table_close")
        if block.children and not is_in_table:
            yield "".join(
                "\n" if token.type.endswith("break") else token.content
                for token in block.children
                if token.type in ("text", "code_inline", "softbreak", "hardbreak")
            )


def _sentences(line: str) -> Iterator[str]:
    """A title such as "Dr." stays with its name."""
    held = ""
    for sentence in sentences(line):
        held += sentence
        if not regex.search(r"\b(?:Dr|Mrs?|Ms|Prof|St|\p{L})\. +$", held[-8:]):
            yield held
            held = ""
    yield held
