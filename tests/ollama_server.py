"""Builds models inside an Ollama from the hub's safetensors, with no use of Ollama's registry."""

from companion.llm.weights import download

TINY = "HuggingFaceTB/SmolLM2-135M-Instruct"
CHATML = (
    "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n"
)
_FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]


def create_models(client, chat=TINY):
    """They are named `chat` and `embed`."""

    def blobs(name, files):
        folder = download(name, files, proof="model.safetensors")
        return {file: client.create_blob(folder / file) for file in files}

    client.create("chat", files=blobs(chat, _FILES), template=CHATML, parameters={"stop": ["<|im_end|>"]})
    pooling = ["modules.json", "1_Pooling/config.json", "special_tokens_map.json"]
    client.create("embed", files=blobs("sentence-transformers/all-MiniLM-L6-v2", _FILES + pooling))
