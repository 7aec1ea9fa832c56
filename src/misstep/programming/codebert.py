"""Similarity of two pieces of code under a pretrained encoder."""

import sys
import threading
from collections import OrderedDict

import numpy as np
from numpy.typing import NDArray

from misstep.core.errors import Unfinished, missing_extra
from misstep.core.records import Record, digest
from misstep.core.text import as_bytes
from misstep.judge.cache import OutcomeCache

BATCH = 16
_MOST_TOKENS = 512
_MOST_PADDING = 1.25
_REMEMBERED = 4096


class _Embedding(Record):
    values: list[float]


class Encoder:
    """Thread-safe. Texts that arrive while the model is busy are embedded together."""

    def __init__(self, name: str, cache: OutcomeCache) -> None:
        try:
            import transformers
            from transformers import AutoModel, AutoTokenizer

            __import__("torch")
        except ImportError:
            raise missing_extra("--codebert needs PyTorch", "codebert") from None
        transformers.logging.set_verbosity_error()
        if not sys.stderr.isatty():
            transformers.logging.disable_progress_bar()
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(name)
            self._model = AutoModel.from_pretrained(name).eval()
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0][:200]
            raise Unfinished(
                f"the encoder {name} cannot be loaded ({cause}). Name another with --codebert-model."
            ) from None
        # A folder's weights can change under the same name.
        self._identity = [name, *(float(weights.detach().flatten()[:64].sum()) for weights in self._model.parameters())]
        self._cache = cache
        self._ready: OrderedDict[str, NDArray[np.float64]] = OrderedDict()
        self._waiting: dict[str, None] = {}
        self._busy = threading.Lock()

    def similarity(self, first: str, second: str) -> float:
        """The cosine of the mean last hidden states. Rounded, since padding moves the last digits."""
        texts = [as_bytes(text).decode(errors="replace").strip() for text in (first, second)]
        self._waiting.update(dict.fromkeys(texts))
        with self._busy:
            batch = dict.fromkeys([*texts, *list(self._waiting)[: 2 * BATCH]])
            self._make_ready(list(batch))
            for text in batch:
                self._waiting.pop(text, None)
            a, b = (self._ready[text] for text in texts)
        return round(float(a @ b / np.sqrt((a @ a) * (b @ b))), 5)

    def _make_ready(self, texts: list[str]) -> None:
        missing = []
        for text in texts:
            if text in self._ready:
                self._ready.move_to_end(text)
            elif saved := self._cache.get(_Embedding, self._key(text)):
                self._ready[text] = np.array(saved.values)
            else:
                missing.append(text)
        for batch in self._of_like_length(missing):
            for text, values in zip(batch, self._embed(batch), strict=True):
                self._ready[text] = np.array(values)
                self._cache.put(self._key(text), _Embedding(values=values))
        while len(self._ready) > _REMEMBERED:
            self._ready.popitem(last=False)

    def _of_like_length(self, texts: list[str]) -> list[list[str]]:
        lengths = {t: len(self._tokenizer(t, truncation=True, max_length=_MOST_TOKENS)["input_ids"]) for t in texts}
        batches: list[list[str]] = []
        for text in sorted(texts, key=lengths.__getitem__):
            if not batches or len(batches[-1]) == BATCH or lengths[text] > _MOST_PADDING * lengths[batches[-1][0]]:
                batches.append([])
            batches[-1].append(text)
        return batches

    def _embed(self, texts: list[str]) -> list[list[float]]:
        import torch

        tokens = self._tokenizer(texts, return_tensors="pt", truncation=True, max_length=_MOST_TOKENS, padding=True)
        with torch.inference_mode():
            states = self._model(**tokens).last_hidden_state
        mask = tokens["attention_mask"].unsqueeze(-1)
        means: list[list[float]] = ((states * mask).sum(dim=1) / mask.sum(dim=1)).tolist()
        return means

    def _key(self, text: str) -> bytes:
        return bytes.fromhex(digest("embedding", self._identity, text))
