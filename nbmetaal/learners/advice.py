"""When the default learner's features do not suit a table, and which encoder would."""

from __future__ import annotations

import re

from nbmetaal.features.blocks import evenly_spaced
from nbmetaal.features.sentence_encoder import CHOSEN
from nbmetaal.features.text_encoder import TextEncoder
from nbmetaal.learners.base import Learner
from nbmetaal.learners.default import Default
from nbmetaal.pool import Pool

FOREIGN = 0.4  # the share of familiar words under which a table is not taken for English
LEAST_LETTERS = 300  # fewer show no language


def advice_on_features(pool: Pool, learner: Learner) -> str:
    """A sentence, or nothing."""
    if not isinstance(learner, Default) or pool.embeddings is not None:
        return ""
    if pool.pictures is not None:
        return "" if learner.encoder else 'The model sees only coarse colours. Pass encoder="images" to nm.Session.'
    if learner.encoder and learner.encoder.model != CHOSEN["english"]:
        return ""
    text = learner.cheap.space(pool).space.text
    if not (isinstance(text, TextEncoder) and _is_foreign(pool, text.familiar)):
        return ""
    if learner.encoder:
        return 'The encoder knows little of this language. Pass encoder="multilingual" and allow_change="encoder".'
    return 'The built-in vectors know little of this language. Pass encoder="multilingual" to nm.Session.'


def _is_foreign(pool: Pool, familiar: float) -> bool:
    """Scripts without spaces have no long words, by which `familiar` goes."""
    sample = " ".join(text[:500] for text in pool.texts[evenly_spaced(len(pool), 200)])
    letters, latin = sum(map(str.isalpha, sample)), len(re.findall("[a-zA-Z]", sample))
    return letters >= LEAST_LETTERS and (familiar < FOREIGN or 2 * latin < letters)
