"""A stand-in for sentence-transformers, so that all but the models themselves is tested without PyTorch."""

import importlib.machinery
import re
import sys
import types
import zlib

import numpy as np
import pytest

from nbmetaal.features import pretrained, sentence_encoder
from tests.support import FRAUD

WIDTH = 24


class StandIn:
    """A text's vector is the sum of a random one for each word. All words of fraud share one, in two languages."""

    modalities, prompts, default_prompt_name, max_seq_length = ("text", "image"), types.MappingProxyType({}), None, 40

    def __init__(self, hub, name, revision):
        hub.loaded.append((name, revision))
        self._hub = hub

    def __getitem__(self, place):
        return None

    def tokenizer(self, text, **_):
        return {"offset_mapping": [word.span() for word in re.finditer(r"\S+", text)]}

    def encode(self, inputs, prompt="", **_):
        self._hub.seen += [prompt + each if isinstance(each, str) else each for each in inputs]
        vectors = np.array([self._of_text(each) if isinstance(each, str) else self._of_image(each) for each in inputs])
        return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)

    def _of_text(self, text):
        words = ["fraud" if word in (*FRAUD, "betrug", "red") else word for word in text.split()[: self.max_seq_length]]
        return sum((_random(word) * (3 if word == "fraud" else 1) for word in words), np.zeros(WIDTH))

    def _of_image(self, image):
        colour = np.asarray(image).mean(axis=(0, 1)) / 255
        return colour @ [_random("fraud"), _random("green"), _random("blue")]


def _random(word):
    return np.random.default_rng(zlib.crc32(word.encode())).normal(size=WIDTH)


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """It has the `latest` commit of any model, and lists what was `loaded` and `seen`. `forget` is a new kernel."""

    def forget():
        pretrained._load.cache_clear()
        pretrained._memory.cache_clear()
        hub.seen, hub.loaded = [], []

    hub = types.SimpleNamespace(latest="a" * 40, forget=forget)
    module = types.ModuleType("sentence_transformers")
    module.__spec__ = importlib.machinery.ModuleSpec(module.__name__, None)
    module.SentenceTransformer = lambda name, revision, **_: StandIn(hub, name, revision)
    monkeypatch.setitem(sys.modules, module.__name__, module)
    monkeypatch.setattr(sentence_encoder, "_commit", lambda model, revision: revision or hub.latest)
    monkeypatch.setenv("NBMETAAL_CACHE", str(tmp_path / "cache"))
    forget()
    yield hub
    forget()
