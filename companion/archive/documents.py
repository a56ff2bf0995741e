"""Gets the text out of a document: plain, Markdown, HTML or PDF."""

import io
import logging
import warnings

from companion.archive.formats import HEAD_BYTES, format_of
from companion.core.errors import Problem

MAX_BYTES = 100 * 10**6
MAX_CHARS = 5 * 10**6
MAX_PAGES = 3000


def text_of(content: bytes) -> str:
    if len(content) > MAX_BYTES:
        raise Problem(f"it is over {MAX_BYTES // 10**6} MB. Split it.")
    kind = format_of(content[:HEAD_BYTES])
    if kind not in ("pdf", "html", "text"):
        raise Problem("it is not text, Markdown, HTML or PDF. For a chat export, use `companion import`.")
    text = {"pdf": _pdf, "html": _html, "text": _plain}[kind](content)
    if not text.strip():
        raise Problem("it holds no text." + " A scan needs OCR first." * (kind == "pdf"))
    if len(text) > MAX_CHARS:
        raise Problem(f"it has over {MAX_CHARS:,} characters. Split it.")
    return "\n".join(text.encode(errors="replace").decode().splitlines())


def _plain(content: bytes) -> str:
    try:
        if b"\0" not in content:
            return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        pass
    raise Problem("it is not a PDF, HTML or UTF-8 text. Save it again as one of those.")


def _html(content: bytes) -> str:
    with warnings.catch_warnings(action="ignore"):  # About proxies, for downloads that we never ask of it.
        import trafilatura

    # All of the page's text: picking out an article would drop the tables of a bill or a booking.
    page = trafilatura.load_html(content if b"<html" in content.lower() else b"<html><body>" + content)
    for unseen in [] if page is None else page.xpath("//script | //style | //template"):
        unseen.drop_tree()
    return "" if page is None else trafilatura.html2txt(page, clean=False)


def _pdf(content: bytes) -> str:
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        pages = pypdf.PdfReader(io.BytesIO(content)).pages
        if len(pages) <= MAX_PAGES:
            return "\n\n".join(page.extract_text() for page in pages)
    except pypdf.errors.FileNotDecryptedError:
        raise Problem("it is locked with a password. Save a copy without one.") from None
    except Exception as error:  # A damaged file makes pypdf raise errors of any type.
        raise Problem(f"the PDF cannot be read ({type(error).__name__}). Save it again.") from error
    raise Problem(f"it has over {MAX_PAGES:,} pages. Split it.")
