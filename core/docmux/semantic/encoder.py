"""A sentence-embedding model, run by ONNX Runtime."""

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from docmux.errors import DocmuxError

MAX_TOKENS = 256
WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")

UNRELATED = ("Steep the tea leaves for three minutes.", "The compiler reports a syntax error on line 9.")
MAX_UNRELATED = 0.3

Vector = NDArray[np.float32]


class Encoder:
    """The model, safe to use from any thread. Each call takes one core, so that it cannot starve searches."""

    def __init__(self, name: str) -> None:
        weights, vocabulary = _find(name, WEIGHTS), _find(name, ("tokenizer.json",))
        with weights.open("rb") as file:
            self.key = hashlib.sha256(
                hashlib.file_digest(file, "sha256").digest() + vocabulary.read_bytes()
            ).hexdigest()[:32]
        tokenizer = Tokenizer.from_file(str(vocabulary))
        tokenizer.truncation, tokenizer.padding = Truncation(max_length=MAX_TOKENS), None
        self._tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            str(weights), options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [each.name for each in self._session.get_inputs()]
        one, other = map(self.embed, UNRELATED)
        self.dimensions = len(one)
        if one @ other > MAX_UNRELATED:
            raise DocmuxError(
                "the model in search.model finds all texts alike, as the E5 and BGE families do; "
                "choose one that scores unrelated texts near 0, such as the default"
            )

    def embed(self, text: str) -> Vector:
        """The vector of one text. Padding a batch would waste more than it saves, and change the vectors."""
        ids = np.array([self._tokenizer.encode(text[: 10 * MAX_TOKENS]).ids], dtype=np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vector = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0].mean(axis=0)
        return np.asarray(vector / np.linalg.norm(vector), dtype=np.float32)

    def known_share(self, text: str) -> float:
        """The share of the words of `text` that are whole in its vocabulary."""
        marks = len(self._tokenizer.encode("").ids)
        words = re.findall(r"[^\W\d_]+", text)
        whole = [word.isascii() and len(self._tokenizer.encode(word).ids) == marks + 1 for word in words]
        return sum(whole) / max(len(words), 1)


def _find(name: str, files: tuple[str, ...]) -> Path:
    """The first of `files` that the model has. The network is asked only if none is on this machine."""
    if os.path.isabs(name):
        for file in files:
            if (path := Path(name, file)).is_file():
                return path
    else:
        from huggingface_hub import hf_hub_download
        from huggingface_hub.errors import LocalEntryNotFoundError, RemoteEntryNotFoundError

        for local, absent in ((True, LocalEntryNotFoundError), (False, RemoteEntryNotFoundError)):
            for file in files:
                with suppress(absent):
                    return Path(hf_hub_download(name, file, local_files_only=local))
    raise FileNotFoundError(f"it has no {files[-1]}")
