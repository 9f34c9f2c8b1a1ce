"""The model file: a ZIP archive of one JSON text and plain arrays. docs/shipping.md describes it."""

from __future__ import annotations

import hashlib
import io
import json
import os
import zipfile
import zlib
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

import numpy as np

from nbmetaal.core.classes import Classes
from nbmetaal.core.estimate import Estimates
from nbmetaal.features.sentence_encoder import MissingExtraError, OtherEncoderError, SentenceEncoder, recorded_encoder
from nbmetaal.files import limits
from nbmetaal.learners.estimator import DefaultClassifier
from nbmetaal.learners.model_file_1 import PARTS as PARTS_OF_1
from nbmetaal.learners.model_parts import PARTS, pack, unpack
from nbmetaal.learners.reasons import Reasons
from nbmetaal.learners.several import Models
from nbmetaal.learners.several_estimator import SeveralClassifier

FORMAT = 2
MANIFEST, CHECKSUM = "nbmetaal-model.json", "sha256.json"


class ModelFileError(ValueError):
    """The file is not a model that this version can use."""


def model_bytes(models: Models, estimate: Any) -> bytes:
    """Each class has a head of its own. Features that several of them share are stored once."""
    classes, spaces, arrays = models.classes, list[Any](), list[Any]()
    portable = {name: model.portable() if model else None for name, model in models.each.items()}
    columns = next(each.columns_ for each in portable.values() if each is not None)

    def described(classifier: DefaultClassifier | None) -> dict[str, Any] | None:
        if classifier is None:
            return None
        if classifier.space_ not in spaces:
            spaces.append(classifier.space_)
        return {
            "features": spaces.index(classifier.space_),
            "head": pack(classifier.head_, arrays),
            "threshold": classifier.threshold_,
            "flagged": classifier.share_flagged_,
        }

    entries = [
        {
            "name": name,
            "description": classes.descriptions[name],
            "estimate": pack(estimate[name] if classes.named else estimate, arrays),
            "classifier": described(classifier),
        }
        for name, classifier in portable.items()
    ]
    manifest = {"format": FORMAT, "written_by": f"nbmetaal {version('nbmetaal')}"}
    manifest |= {"columns": {role: pack(names, arrays) for role, names in columns.items()}}
    manifest |= {"named": classes.named, "exclusive": classes.exclusive, "classes": entries}
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(MANIFEST, json.dumps(manifest | {"features": pack(spaces, arrays)}))
        for place, array in enumerate(arrays):
            with archive.open(f"{place}.npy", "w") as member:
                np.save(member, array, allow_pickle=False)
        archive.writestr(CHECKSUM, _checksum(archive))
    return file.getvalue()


def _checksum(archive: zipfile.ZipFile) -> str:
    members = sorted(set(archive.namelist()) - {CHECKSUM})
    return json.dumps({name: hashlib.sha256(archive.read(name)).hexdigest() for name in members})


def is_model(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return MANIFEST in archive.namelist()


def load_model(
    path: str | os.PathLike[str], *, encoder: SentenceEncoder | str | os.PathLike[str] | Literal[False] | None = None
) -> DefaultClassifier | SeveralClassifier:
    """The estimator that `Session.save_model` wrote, with its `target_`, `columns_` and `estimate_`.

    An encoder other than "english", "multilingual" and "images" must be passed again: no file can have it loaded.

    Examples
    --------
    >>> nm.demo.practice(100).save_model("fraud.model")
    >>> nm.load_model("fraud.model").predict(["My card was stolen and the thief has spent $200"]).tolist()
    [True]
    """
    path = Path(path).expanduser()
    if not path.is_file():
        raise FileNotFoundError(f"There is no model file at {path}. Check the name and the folder.")
    given = encoder if encoder is None or encoder is False else SentenceEncoder.of(encoder)
    try:
        with zipfile.ZipFile(path) as archive:
            limits.check_size(sum(member.file_size for member in archive.infolist()), path.stat().st_size)
            return _read(archive, given)
    except (ModelFileError, OtherEncoderError) as error:
        raise ModelFileError(f"{path.name} {error}") from None
    except MissingExtraError:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        LookupError,
        TypeError,
        ValueError,
        RuntimeError,
        AttributeError,
    ) as error:
        raise ModelFileError(
            f"{path.name} is damaged, or was not written by save_model ({error}). Copy it or save it again."
        ) from error


def _require_sound(classifier: DefaultClassifier) -> None:
    """Format 1 has no checksum, so a model shows on a trial row that its parts fit together."""
    space, threshold = classifier.space_, classifier.threshold_
    if not (isinstance(threshold, float | int) and 0 <= threshold <= 1):
        raise ValueError(f"its threshold is {threshold!r}")
    with np.errstate(all="ignore"):
        odds = Reasons.of(space, classifier.head_).trial()
    if not np.isfinite(odds).all():
        raise ValueError("it gives a score that is no number")


def _read(archive: zipfile.ZipFile, encoder: SentenceEncoder | Literal[False] | None) -> Any:
    manifest = json.loads(archive.read(MANIFEST))
    if manifest["format"] > FORMAT:
        raise ModelFileError(f"was written by the newer {manifest['written_by']}. Upgrade nbmetaal to use it.")
    is_signed = manifest["format"] != 1 or CHECKSUM in archive.namelist()
    if is_signed and archive.read(CHECKSUM).decode() != _checksum(archive):
        raise ModelFileError("was changed after it was saved. Copy it or save it again.")
    parts = {**PARTS, **(PARTS_OF_1 if manifest["format"] == 1 else {})}

    def array(place: int) -> Any:
        with archive.open(f"{place}.npy") as member:
            loaded = np.load(member, allow_pickle=False)
        if loaded.dtype.kind not in "biuf" or np.isnan(loaded).any():
            raise ValueError(f"array {place} holds something that is no number")
        return loaded

    def same_encoder(record: Any) -> SentenceEncoder:
        if encoder is False:
            raise ModelFileError("cannot score without its encoder. Only a session can drop one, with encoder=False.")
        if not isinstance(record, str):
            return recorded_encoder(record, encoder)
        if encoder is None or record != f"SentenceEncoder({Path(encoder.model).name!r})":  # all that format 1 holds
            raise ModelFileError(f"needs the sentence encoder that it was trained with. Pass encoder={record}.")
        return encoder

    def built(packed: Any) -> Any:
        return unpack(packed, array, same_encoder, parts)

    def classifier(entry: dict[str, Any] | None) -> DefaultClassifier | None:
        if entry is None:
            return None
        unfitted = DefaultClassifier(spaces[entry["features"]], columns)
        fitted = unfitted.adopt(built(entry["head"]), entry["threshold"])
        fitted.share_flagged_ = entry.get("flagged")
        _require_sound(fitted)
        return fitted

    spaces, columns = built(manifest["features"]), {role: built(names) for role, names in manifest["columns"].items()}
    entries = {entry["name"]: entry for entry in manifest["classes"]}
    descriptions = {name: entry["description"] for name, entry in entries.items()}
    each = {name: classifier(entry["classifier"]) for name, entry in entries.items()}
    estimates = {name: built(entry["estimate"]) for name, entry in entries.items()}
    model: Any
    if manifest["named"]:
        model = SeveralClassifier(Classes(descriptions, manifest["exclusive"]), each)
        model.target_, model.estimate_, model.columns_ = descriptions, Estimates(estimates), columns
    else:
        (model,), (model.target_,), (model.estimate_,) = each.values(), descriptions.values(), estimates.values()
    return model
