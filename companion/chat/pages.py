"""Shows a long list a page at a time. A button holds the whole command, so no state is kept."""

from companion.core.texts import Texts, paragraphs
from companion.jobs.outbox import Button, Said

PAGE = "page"
LINES, CHARS = 20, 3000


def pages(text: str) -> list[str]:
    found: list[list[str]] = [[]]
    for line in text.split("\n"):
        full = len(found[-1]) >= LINES or sum(map(len, found[-1])) + len(line) > CHARS
        if full and line and any(found[-1]):
            found.append([])
        found[-1].append(line)
    return ["\n".join(lines).strip() for lines in found]


def page(text: str, number: int, command: str, texts: Texts) -> Said:
    """The nearest one, if the list has shrunk meanwhile."""
    every = pages(text)
    number = min(max(number, 1), len(every))
    turns = {"page_back": number - 1, "page_next": number + 1}
    buttons = [
        Button(texts(key), f"/{PAGE} {to} {command}") for key, to in turns.items() if 1 <= to <= len(every)
    ]
    place = texts("page", number=number, count=len(every)) if buttons else ""
    return Said(paragraphs(every[number - 1], place), buttons=buttons, in_place=True)
