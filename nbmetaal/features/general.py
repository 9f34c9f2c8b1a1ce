"""General-purpose features of a pool, for classifiers and strategies that bring none of their own."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MaxAbsScaler, StandardScaler

from nbmetaal.features.columns import fit_columns
from nbmetaal.features.vocabulary import Vocabulary, count_words
from nbmetaal.pool import Pool, TablePool, TextPool
from nbmetaal.pool.new_rows import rows_for
from nbmetaal.pool.pictures import colours_of
from nbmetaal.pool.text import texts_in


def encoder(pool: Pool) -> Any:
    """A fitted transformer from raw input to `features`."""
    return pool.root.cached("encoder", _fit_encoder)[0]


def features(pool: Pool) -> Any:
    """A matrix with a line for each row: TF-IDF of text, standardised numbers, one-hot categories."""
    return pool.derived("features", lambda root: root.cached("encoder", _fit_encoder)[1])


def text_input(pool: Pool) -> Any:
    """A pipeline's first step, which lets it take files, or a frame with the pool's text columns, as well as a list."""
    return FunctionTransformer(_texts_in, kw_args={"columns": pool.columns["text"]})


def picture_input(pool: Pool) -> Any:
    """The same for a folder of pictures, or their paths."""
    return FunctionTransformer(_colours_in, kw_args={"columns": pool.columns["pictures"]})


def _texts_in(data: Any, columns: list[Any]) -> list[str]:
    return texts_in(rows_for(data, {"text": columns}), columns)


def _colours_in(data: Any, columns: list[Any]) -> Any:
    return colours_of(rows_for(data, {"pictures": columns}))


def only_numbers(pool: Pool) -> bool:
    """Whether a pool that is not text has no category and no missing cell."""
    if not isinstance(pool, TablePool):
        return not np.isnan(pool.inputs.data if sparse.issparse(pool.inputs) else pool.inputs).any()
    return pool.inputs.dtypes.eq(float).all() and pool.inputs.notna().all(axis=None)


def _fit_encoder(pool: Pool) -> tuple[Any, Any]:
    if isinstance(pool, TextPool):
        transformer = FunctionTransformer(Vocabulary.fit(count_words(pool.inputs[pool.askable], capped=True)).transform)
    elif isinstance(pool, TablePool) or not only_numbers(pool):
        transformer = FunctionTransformer(fit_columns(pool.inputs, pool.read_cells).transform)
    elif sparse.issparse(pool.inputs):
        transformer = make_pipeline(FunctionTransformer(_floats), MaxAbsScaler())
    else:
        transformer = StandardScaler()
    return transformer, transformer.fit_transform(pool.inputs)


def _floats(matrix: Any) -> Any:
    matrix = sparse.csr_matrix(matrix)
    return matrix if matrix.dtype.kind == "f" else matrix.astype(float)
