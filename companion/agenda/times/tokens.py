"""Glosses a text word by word, so that "بعد ساعتين" and "after two hours" are both `after 2 hours`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from companion.agenda.times.notation import MONTHS, PLAIN, WEEKDAYS
from companion.agenda.times.vocabulary import GLOSSES, NAMES, OPENINGS, fold, is_mistyped, unprefixed

_SIGNS = str.maketrans("٫،؛؟’‘–—", ".,;?''--") | dict.fromkeys(
    [*range(0x200B, 0x2010), *range(0x202A, 0x202F), *range(0x2066, 0x206A), 0x61C], " "
)
_PUNCTUATION = dict.fromkeys(",:;()/", "comma") | dict.fromkeys(".!?", "stop") | {"-": "dash"}
_NAMED_FIELD = "|".join(name[:3] for name in WEEKDAYS + MONTHS)
_FIELD = rf"(?:[\d*,/\#-]|(?<![a-z])L|{_NAMED_FIELD})"
_PIECE = re.compile(
    rf"""(?P<cron>(?:\bcron:?\s+["'`]?|(?<!\S)(?=(?:\S{{1,60}}\ ){{1,4}}\*))
            (?P<fields>[\d*][\d*,/-]{{0,60}}\ +[\d*][\d*,/-]{{0,60}}
                (?:\ +{_FIELD}{{1,60}}+){{3,6}})(?!\w)["'`]?)
      | (?P<quoted>"[^"]*"|“[^“”]*”|«[^«»]*»|`[^`]*`|(?<!\w)'[^']*'(?!\w)
          | (?:https?://|www\.)\S+|(?<![\w.])[\w.]++@[a-z]\S*)
      | (?P<iso>\d{{4}}-\d\d-\d\d(?:T|\ (?=[\d:.]{{5,15}}[Z+-]))\d\d:[\d:.]*\d(?:Z|[+-]\d\d(?::?\d\d)?)?)
      | (?P<offset>(?:utc|gmt)\ ?[+-]\ ?\d[\d:]*)
      | (?P<number>\d+(?:(?:[:./]|,(?=\d{{3}}\b))\d+|-\d+-\d+)*)
      | (?:africa|america|asia|atlantic|australia|europe|indian|pacific)/[a-z_/]+
      | [ap]\.m\b\.?
      | (?:[^\W\d_]|[\u0300-\u036f\u064b-\u065f\u0670]|(?<=\w)'(?=[a-z]))+
      | \S""",
    re.IGNORECASE | re.VERBOSE,
)
_ZONE_LIKE = re.compile(r"[A-Z]{2,3}[SD]?T|MSK")
_COUNTED = re.compile(r"[\d./]+(?:n?th)?")


class Token(NamedTuple):
    gloss: str
    start: int  # Several tokens may share one stretch of the text.
    end: int


class Line:
    """A text and its tokens. An index gives a gloss, which is empty beyond either end."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens: list[Token] = []
        even = re.sub(r"\d", lambda digit: str(int(digit[0])), text.translate(_SIGNS))
        for token in _glossed(list(_PIECE.finditer(even))):
            _add(self.tokens, token, even)
        self.glosses = [token.gloss for token in self.tokens]
        self.lead = next((i for i, gloss in enumerate(self.glosses) if gloss in ("lead", "wake")), None)

    def __len__(self) -> int:
        return len(self.glosses)

    def __getitem__(self, index: int) -> str:
        return self.glosses[index] if 0 <= index < len(self) else ""

    def written(self, start: int, end: int) -> str:
        return self.text[self.tokens[start].start : self.tokens[end - 1].end]

    @property
    def language(self) -> str:
        """That of the time words, whatever the errand is written in."""
        known = "".join(self.written(i, i + 1) for i in range(len(self)) if self[i] not in PLAIN)
        return "ar" if re.search("[\u0600-\u06ff]", known) else "en"


def _glossed(pieces: list[re.Match[str]]) -> Iterator[Token]:
    words = ["" if piece[0] in NAMES else fold(piece[0]) for piece in pieces]
    at = 0
    while at < len(pieces):
        glosses, length = _looked_up(words, at) or (_unlisted(pieces[at], words[at]), 1)
        yield from (
            Token(gloss, pieces[at].start(), pieces[at + length - 1].end()) for gloss in glosses.split()
        )
        at += length


def _looked_up(words: list[str], at: int) -> tuple[str, int] | None:
    """The gloss of the longest spelling that begins here, and how many words that takes."""
    best = None
    for prefix, spelling in unprefixed(words[at]):
        for length in range(1, len(words) - at + 1):
            if length > 1:
                spelling += " " + words[at + length - 1]
            if spelling in GLOSSES and (not best or length > best[1]):
                best = f"{prefix} {GLOSSES[spelling]}", length
            if spelling not in OPENINGS:
                break
    if not best and words[at].startswith("و") and (inner := _looked_up([words[at].lstrip("و")], 0)):
        return f"and {inner[0]}", 1  # Before another prefix: وبالليل.
    return best


def _unlisted(piece: re.Match[str], word: str) -> str:
    match piece.lastgroup:
        case "cron":
            return "cron=" + "_".join(piece["fields"].upper().split())
        case "iso":
            return "iso=" + word.upper().replace(" ", "T")
        case "offset":
            whole = re.fullmatch(r"...([+-])0?(\d\d?)(?::?00)?", word.replace(" ", ""))
            # The database's names have the opposite sign.
            return GLOSSES.get(f"etc/gmt{-int(whole[1] + whole[2]):+}", "unsure") if whole else "unsure"
        case "number":
            return word if len(word) <= 16 else "word"
        case "quoted":
            return "word"
    if is_mistyped(word):
        return "unsure"
    if _ZONE_LIKE.fullmatch(piece[0]):
        return "initials"
    return _PUNCTUATION.get(word) or ("name" if piece[0].istitle() and word != "i" else "word")


def _add(tokens: list[Token], token: Token, text: str) -> None:
    """Appends it, joined to the one before where the two mean something else together."""
    last = tokens[-1] if tokens else Token("", 0, 0)
    gloss, written, is_joined = token.gloss, text[token.start : token.end], last.end == token.start
    is_latin = text[last.start : token.end].isascii()
    if last.gloss.isdigit() and is_joined and (gloss == "th" or written.lower() == "rd"):
        tokens[-1] = Token(last.gloss + "th", last.start, token.end)
    elif last.gloss in PLAIN and is_joined and is_latin and text[last.end - 1].isalpha() and gloss.isdigit():
        tokens[-1] = last._replace(end=token.end)  # B12
    elif last.gloss in ("hour", "hours") and is_joined and is_latin and gloss.isdigit():
        tokens.append(token)
        if not text[token.end :].lstrip().lower().startswith("m"):  # 1h30
            tokens.append(token._replace(gloss="minutes"))
    elif written.isalpha() and re.fullmatch(r"[1-9](?:nth)?", gloss) and (tens := _tens(tokens, text)):
        tokens[-tens:] = [Token(tokens[-tens].gloss[0] + gloss, tokens[-tens].start, token.end)]
    elif last.gloss == "label" and _COUNTED.fullmatch(gloss):
        tokens.append(token._replace(gloss="word"))
    else:
        if gloss in ("measure", "street"):
            _uncount(tokens, between=int(gloss == "street"))
            token = token._replace(gloss="word")
        tokens.append(token)


def _tens(tokens: list[Token], text: str) -> int:
    """How many tokens a closing "twenty" or "twenty-" takes."""
    length = 2 if tokens and tokens[-1].gloss == "dash" else 1
    if len(tokens) < length or not re.fullmatch(r"[2-9]0", (tens := tokens[-length]).gloss):
        return 0
    return length if text[tens.start].isalpha() else 0


def _uncount(tokens: list[Token], between: int) -> None:
    """The number before a measure, or before a street's name, is part of the errand."""
    for at in range(len(tokens) - 1, max(-1, len(tokens) - 2 - between), -1):
        if tokens[at].gloss not in PLAIN:
            if _COUNTED.fullmatch(tokens[at].gloss):
                tokens[at] = tokens[at]._replace(gloss="word")
            return
