"""Turns text into unit vectors: in this process by default, or through Ollama."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, Literal

from companion.core.config import Embeddings
from companion.core.errors import Problem
from companion.core.home import model_cache
from companion.llm.backends.ollama import client_options, explained
from companion.llm.errors import ModelUnavailable
from companion.llm.weights import download

if TYPE_CHECKING:
    from numpy import float32
    from numpy.typing import NDArray

    Vectors = NDArray[float32]

# The 8-bit file embeds a query five times faster than the full one, and agrees with it to 0.99.
DEFAULT_LOCAL = "Xenova/all-MiniLM-L6-v2"
_DEFAULT_FILE = "onnx/model_quantized.onnx"
DEFAULT_OLLAMA = "nomic-embed-text"

Purpose = Literal["query", "document"]


class Embedder(ABC):
    name: str  # Vectors made under one name can be compared with each other, and with no others.

    def embed(self, texts: Sequence[str], purpose: Purpose) -> "Vectors":
        """One row for each text. Raises ModelUnavailable."""
        import numpy as np

        vectors = np.asarray(self._embed(texts, purpose), dtype=np.float32)
        return np.asarray(
            vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9), dtype=np.float32
        )

    @abstractmethod
    def _embed(self, texts: Sequence[str], purpose: Purpose) -> Any: ...


def open_embedder(config: Embeddings, scrub: Callable[[str], str]) -> Embedder:
    if config.provider == "ollama":
        return _Ollama(config.model or DEFAULT_OLLAMA, config.url, scrub)
    return _InProcess(config.model or DEFAULT_LOCAL)


_LOADING = threading.Lock()


@cache
def _load(name: str) -> Any:
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    # One thread: a query is too small to share out, and idle ONNX threads spin.
    if name != DEFAULT_LOCAL:
        return TextEmbedding(name, cache_dir=str(model_cache() / "embeddings"), threads=1)
    files = [
        "config.json",
        "tokenizer.json",
        "tokenizer_config.json",
        "special_tokens_map.json",
        _DEFAULT_FILE,
    ]
    folder = download(name, files, proof=_DEFAULT_FILE)
    TextEmbedding.add_custom_model(name, PoolingType.MEAN, True, ModelSource(hf=name), 384, _DEFAULT_FILE)
    return TextEmbedding(name, cache_dir=str(folder), specific_model_path=str(folder), threads=1)


class _InProcess(Embedder):
    def __init__(self, model: str) -> None:
        self.name = model

    def _embed(self, texts: Sequence[str], purpose: Purpose) -> Any:
        try:
            with _LOADING:
                model = _load(self.name)
        except Problem as problem:
            raise ModelUnavailable(str(problem)) from problem
        except ValueError as error:
            raise ModelUnavailable(
                f"fastembed could not load {self.name}. Check `embeddings.model`."
            ) from error
        return list((model.query_embed if purpose == "query" else model.passage_embed)(list(texts)))


class _Ollama(Embedder):
    def __init__(self, model: str, url: str, scrub: Callable[[str], str]) -> None:
        self.name = f"ollama/{model}"
        self._model = model
        self._url = url
        self._scrub = scrub

    def _embed(self, texts: Sequence[str], purpose: Purpose) -> Any:
        prefix = f"search_{purpose}: " if "nomic-embed" in self._model else ""
        # A reply waits for its query, so that gets little time; keywords alone will do.
        client = _ollama_client(self._url, timeout=3 if purpose == "query" else 120)
        with explained(self._url, self._model):
            return client.embed(self._model, [prefix + self._scrub(text) for text in texts]).embeddings


@cache
def _ollama_client(url: str, timeout: float) -> Any:
    import ollama

    return ollama.Client(timeout=timeout, **client_options(url))
