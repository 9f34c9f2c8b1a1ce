"""General-purpose features of a pool, for classifiers and strategies that bring none of their own."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MaxAbsScaler, OneHotEncoder, RobustScaler, StandardScaler
from sklearn.utils.extmath import randomized_svd

from nbmetaal.arrays import Floats, Ints
from nbmetaal.folding import fold
from nbmetaal.pool import Pool, TablePool, TextPool
from nbmetaal.pool.columns import is_prose
from nbmetaal.pool.text import texts_in

CATEGORIES = 10_000  # of one column; the rarest beyond these count as one
# Thai, Lao, Burmese, Khmer, kana and Han put no spaces between words.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
# Indic and Arabic vowel signs are not "word characters" to the re module. Emoji count as words.
_WORD = re.compile("[\\w\u0300-\u036f\u064b-\u065f\u0900-\u0963\u0966-\u0dff]+|[\u2600-\u27bf\U0001f300-\U0001faff]")


def words(text: str) -> list[str]:
    """The words of a text in any script; where there are no spaces, its characters and their pairs."""
    text = fold(text)
    if text.isascii():
        return _WORD.findall(text)
    found = _WORD.findall(_UNSPACED_RUN.sub(" ", text))
    for run in _UNSPACED_RUN.findall(text):
        found += [*run, *(run[start : start + 2] for start in range(len(run) - 1))]
    return found


def encoder(pool: Pool) -> Any:
    """A fitted transformer from raw input to `features`."""
    return pool.root.cached("encoder", _fit_encoder)[0]


def features(pool: Pool) -> Any:
    """A matrix with a line for each row: TF-IDF of text, standardised numbers, one-hot categories."""
    return pool.derived("features", lambda root: root.cached("encoder", _fit_encoder)[1])


def text_input(pool: Pool) -> Any:
    """A pipeline's first step, which lets it take a frame with the pool's text columns as well as a list."""
    return FunctionTransformer(texts_in, kw_args={"columns": pool.columns["text"]})


def stack(top: Any, bottom: Any) -> Any:
    if sparse.issparse(top) or sparse.issparse(bottom):
        return sparse.vstack([top, bottom], format="csr")
    return np.concatenate([top, bottom])


@dataclass(frozen=True, eq=False)
class Features:
    """Rows as the default learner sees them: a wide sparse block beside a narrow dense one."""

    sparse: Any
    dense: Floats

    def __len__(self) -> int:
        return len(self.dense)

    def __getitem__(self, rows: Any) -> Features:
        return Features(self.sparse[rows], self.dense[rows])

    def above(self, other: Features) -> Features:
        return Features(stack(self.sparse, other.sparse), stack(self.dense, other.dense))


def evenly_spaced(size: int, count: int = 10_000) -> Ints:
    """Up to `count` positions from all over a table, which may be sorted."""
    return np.linspace(0, size - 1, min(size, count)).astype(int)


def unit_rows(matrix: Floats) -> Floats:
    """Scale each row to length one, in place."""
    matrix /= np.sqrt(np.einsum("ij,ij->i", matrix, matrix))[:, None] + 1e-9
    return matrix


def principal_axes(centred: Floats, width: int) -> Floats:
    """As columns, the directions in which the rows vary most."""
    if centred.shape[1] > 1024:  # the exact way is cubic in the number of columns
        return randomized_svd(centred, width, n_iter=2, random_state=0)[2].T
    return np.linalg.eigh((centred.T @ centred).astype(float))[1][:, : -width - 1 : -1].astype(np.float32)


def _strings(column: Any) -> list[str]:
    return [cell if isinstance(cell, str) else "" for cell in column]


def _categories(frame: Any) -> Any:
    return frame.astype(str).where(frame.notna(), "")


def _tfidf() -> Any:
    return TfidfVectorizer(analyzer=words, sublinear_tf=True, dtype=np.float32)


def _fit_encoder(pool: Pool) -> tuple[Any, Any]:
    transformer = column_encoder(pool)
    return transformer, transformer.fit_transform(pool.inputs)


def column_encoder(pool: Pool, robust: bool = False) -> Any:
    """An unfitted transformer. `robust` lets no extreme cell squash its column, and no numbers drown a text."""
    taming = [RobustScaler(unit_variance=True), FunctionTransformer(_tamed)] if robust else []
    numbers = make_pipeline(SimpleImputer(add_indicator=True, keep_empty_features=True), *taming, StandardScaler())
    if isinstance(pool, TextPool):
        return _tfidf()
    if isinstance(pool, TablePool):
        numeric = pool.inputs.dtypes.eq(float).to_numpy()
        prose = ~numeric & np.array([is_prose(column) for _, column in pool.inputs.items()])
        one_hot = OneHotEncoder(handle_unknown="ignore", max_categories=CATEGORIES)
        blocks = [
            ("numbers", numbers, numeric),
            ("categories", make_pipeline(FunctionTransformer(_categories), one_hot), ~numeric & ~prose),
        ]
        # A text's TF-IDF has length one, and so have all the other columns together.
        weights = {name: max(1, (~prose).sum()) ** -0.5 for name, *_ in blocks} if robust and prose.any() else None
        for at in prose.nonzero()[0].tolist():
            blocks.append((f"text {at}", make_pipeline(FunctionTransformer(_strings), _tfidf()), at))
        columns = ColumnTransformer(blocks, transformer_weights=weights)
        return make_pipeline(FunctionTransformer(pool.read_cells), FunctionTransformer(_numbered), columns)
    if not sparse.issparse(pool.inputs):
        return numbers
    if robust and 3 * pool.inputs.nnz > np.prod(pool.inputs.shape):  # sparse in name only, and in need of centring
        return make_pipeline(FunctionTransformer(_dense), numbers)
    return make_pipeline(
        FunctionTransformer(_floats), SimpleImputer(strategy="constant", keep_empty_features=True), MaxAbsScaler()
    )


def _tamed(numbers: Floats) -> Floats:
    """Nearly linear within three deviations, and logarithmic beyond."""
    return np.arcsinh(numbers / 3)


def _dense(matrix: Any) -> Floats:
    return _floats(matrix).toarray()


def _numbered(table: Any) -> Any:
    """scikit-learn refuses a frame whose column names are not all of one type."""
    return table.set_axis([f"x{place}" for place in range(table.shape[1])], axis=1)


def _floats(matrix: Any) -> Any:
    matrix = sparse.csr_matrix(matrix)
    return matrix if matrix.dtype.kind == "f" else matrix.astype(float)
