"""Turns text into unit vectors: in this process by default, or through Ollama."""

from __future__ import annotations

import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from importlib import import_module
from typing import Any, Literal, TypeAlias

from companion.core.config import Embeddings
from companion.core.deferred import np
from companion.core.errors import Problem
from companion.core.home import model_cache
from companion.core.system import give_back_memory
from companion.llm.backends.ollama import client_options, explained
from companion.llm.engines import destination
from companion.llm.errors import ModelUnavailable
from companion.llm.weights import download

# The 8-bit file embeds a query five times faster than the full one, and agrees with it to 0.99.
DEFAULT_LOCAL = "Xenova/all-MiniLM-L6-v2"
_DEFAULT_FILE = "onnx/model_quantized.onnx"
_DEFAULT_TOKENS = 512
DEFAULT_OLLAMA = "nomic-embed-text"
EMBEDDED_CHARS = 800  # The rest of a longer text is found by its keywords.
_BATCH = 8
_THREADS = 1  # A query is too small to share out, and idle ONNX threads spin.

Purpose = Literal["query", "document"]
Vectors: TypeAlias = "np.typing.NDArray[np.float32]"


@dataclass(frozen=True)
class Meaning:
    vector: Vectors
    # Each word as it is meant in this text. Only the default model gives these.
    words: Sequence[str]
    word_vectors: Vectors


class Embedder(ABC):
    name: str  # Vectors made under one name can be compared with each other, and with no others.
    is_remote = False

    @abstractmethod
    def embed(self, texts: Sequence[str], purpose: Purpose) -> list[Meaning]:
        """Raises ModelUnavailable."""


def open_embedder(config: Embeddings, scrub: Callable[[str], str]) -> Embedder:
    if config.provider == "ollama":
        return _Ollama(config, scrub)
    return _InProcess(config.model or DEFAULT_LOCAL)


def _unit(vectors: Any) -> Vectors:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-9), np.float32)


def _whole(vector: Any) -> Meaning:
    return Meaning(_unit(np.asarray(vector)), (), np.zeros((0, len(vector)), np.float32))


def _word_by_word(text: str, encoding: Any, token_vectors: Vectors) -> Meaning:
    """A word's vector is the mean of its tokens'. The first and last token only mark the ends."""
    length = sum(encoding.attention_mask)
    word_ids, offsets = encoding.word_ids[: length - 1], encoding.offsets
    starts = [i for i in range(1, length - 1) if word_ids[i] != word_ids[i - 1]]
    ends = [*starts[1:], length - 1][: len(starts)]
    words = [
        text[offsets[start][0] : offsets[end - 1][1]].lower() for start, end in zip(starts, ends, strict=True)
    ]
    sums = np.add.reduceat(token_vectors[: length - 1], np.array(starts, int))
    return Meaning(_unit(token_vectors[:length].sum(axis=0)), words, _unit(sums))


_Read = Callable[[Purpose, list[str]], Iterable[Meaning]]
_LOADING = threading.Lock()
_CORES = ThreadPoolExecutor(min(4, os.cpu_count() or 1), thread_name_prefix="embedder")


@cache
def _load(name: str) -> _Read:
    # ONNX Runtime imports a part of numpy from C. That breaks numpy, if another thread is importing it.
    import_module("numpy")
    return _default_model() if name == DEFAULT_LOCAL else _fastembed(name)


def _default_model() -> _Read:
    """Straight through ONNX Runtime, which has each token's vector. fastembed would add 20 MB and 0.3 s."""
    import onnxruntime
    from tokenizers import Tokenizer

    folder = download(DEFAULT_LOCAL, ["tokenizer.json", _DEFAULT_FILE], proof=_DEFAULT_FILE)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.enable_truncation(_DEFAULT_TOKENS)
    tokenizer.enable_padding()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = _THREADS
    options.enable_cpu_mem_arena = False  # It would keep the largest batch's 90 MB for good.
    session = onnxruntime.InferenceSession(folder / _DEFAULT_FILE, options, ["CPUExecutionProvider"])

    def read(_purpose: Purpose, texts: list[str]) -> Iterable[Meaning]:
        encodings = tokenizer.encode_batch(texts)
        ids, mask = np.array([e.ids for e in encodings]), np.array([e.attention_mask for e in encodings])
        [unpooled] = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids})
        return map(_word_by_word, texts, encodings, unpooled)

    return read


def _fastembed(name: str) -> _Read:
    from fastembed import TextEmbedding

    try:
        model = TextEmbedding(name, cache_dir=str(model_cache() / "embeddings"), threads=_THREADS)
    except ValueError as error:
        raise Problem(f"fastembed could not load {name}. Check `embeddings.model`.") from error
    return lambda purpose, texts: map(
        _whole, (model.query_embed if purpose == "query" else model.passage_embed)(texts)
    )


class _InProcess(Embedder):
    def __init__(self, model: str) -> None:
        self.name = model
        # A turn embeds its message for care, then for recall.
        self._read_one = lru_cache(4)(lambda text, purpose: self._read(purpose, [text])[0])

    def embed(self, texts: Sequence[str], purpose: Purpose) -> list[Meaning]:
        starts = [text[:EMBEDDED_CHARS] for text in texts]
        if len(starts) == 1:
            return [self._read_one(starts[0], purpose)]
        read = partial(self._read, purpose)
        # A batch is padded to its longest text, so texts of a length go together.
        ordered = sorted(set(starts), key=lambda text: (len(text), text))
        batches = [ordered[i : i + _BATCH] for i in range(0, len(ordered), _BATCH)]
        meanings = dict(zip(ordered, (m for batch in _CORES.map(read, batches) for m in batch), strict=True))
        if ordered and len(ordered) * len(ordered[-1]) > 2 * EMBEDDED_CHARS:  # More than one turn's.
            give_back_memory()  # A batch of long texts takes up to 100 MB.
        return [meanings[text] for text in starts]

    def _read(self, purpose: Purpose, texts: list[str]) -> list[Meaning]:
        try:
            with _LOADING:
                read = _load(self.name)
        except Problem as problem:
            raise ModelUnavailable(str(problem)) from problem
        return list(read(purpose, texts))


class _Ollama(Embedder):
    def __init__(self, config: Embeddings, scrub: Callable[[str], str]) -> None:
        self._model = config.model or DEFAULT_OLLAMA
        self.name = f"ollama/{self._model}"
        self.is_remote = destination(config.as_model()) is not None
        self._url = config.url
        self._scrub = scrub

    def embed(self, texts: Sequence[str], purpose: Purpose) -> list[Meaning]:
        prefix = f"search_{purpose}: " if "nomic-embed" in self._model else ""
        # A reply waits for its query, so that gets little time; keywords alone will do.
        client = _ollama_client(self._url, timeout=3 if purpose == "query" else 300)
        sent = [prefix + self._scrub(text)[:EMBEDDED_CHARS] for text in texts]
        with explained(self._url, self._model):
            return list(map(_whole, client.embed(self._model, sent).embeddings)) if sent else []


@cache
def _ollama_client(url: str, timeout: float) -> Any:
    import ollama

    return ollama.Client(timeout=timeout, **client_options(url))
