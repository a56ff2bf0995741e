"""Gets the text out of a document: plain, Markdown, HTML or PDF."""

import io
import logging
import warnings

from companion.archive.formats import HEAD_BYTES, format_of
from companion.core.errors import Problem
from companion.core.texts import Cause

MAX_BYTES = 100 * 10**6
MAX_CHARS = 5 * 10**6
MAX_PAGES = 3000


def text_of(content: bytes) -> str:
    if len(content) > MAX_BYTES:
        raise Problem(Cause("document_bytes", limit=MAX_BYTES // 10**6))
    kind = format_of(content[:HEAD_BYTES])
    if kind not in ("pdf", "html", "text"):
        raise Problem(Cause("document_kind"))
    text = {"pdf": _pdf, "html": _html, "text": _plain}[kind](content)
    if not text.strip():
        raise Problem("it holds no text." + " A scan needs OCR first." * (kind == "pdf"))
    if len(text) > MAX_CHARS:
        raise Problem(Cause("document_chars", limit=MAX_CHARS))
    return "\n".join(text.encode(errors="replace").decode().splitlines())


def _plain(content: bytes) -> str:
    try:
        if b"\0" not in content:
            return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        pass
    raise Problem(Cause("document_encoding"))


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
        raise Problem(Cause("pdf_locked")) from None
    except Exception as error:  # A damaged file makes pypdf raise errors of any type.
        raise Problem(Cause("pdf_unreadable", error=type(error).__name__)) from error
    raise Problem(Cause("pdf_pages", limit=MAX_PAGES))
