"""`python -m tests.whisper_model [SIZE]` converts OpenAI's Whisper for the tests, once, into the model cache.

The converter needs PyTorch, so it gets an environment of its own, which is then deleted.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from companion.core.home import model_cache


def folder_of(size="base"):
    return model_cache() / "models" / f"whisper-{size}-ct2"


def convert(size="base"):
    if not (target := folder_of(size)).exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            tools, draft = Path(scratch, "venv/bin"), Path(scratch, "model")
            files = ["--copy_files", "tokenizer.json", "preprocessor_config.json"]
            for command in (
                [sys.executable, "-m", "venv", tools.parent],
                [
                    tools / "pip",
                    "install",
                    "-q",
                    "--no-compile",
                    "torch==2.13.0",
                    "transformers",
                    "ctranslate2",
                ],
                [
                    tools / "ct2-transformers-converter",
                    "--model",
                    f"openai/whisper-{size}",
                    "--output_dir",
                    draft,
                    *files,
                ],
            ):
                subprocess.run(command, check=True)
            draft.rename(target)
    return target


if __name__ == "__main__":
    print(convert(*sys.argv[1:]))
