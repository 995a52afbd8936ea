"""A drop-in replacement for AllenNLP's semantic role labeling predictor."""

import json
import re
import tarfile
from collections.abc import Iterable, Mapping, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

from spacy.tokens import Doc

from spacy_srl.core.errors import SrlError
from spacy_srl.formats.allennlp import to_allennlp
from spacy_srl.jobs.tokenizer import create_blank_pipeline
from spacy_srl.ml.model_archive import MANIFEST_FILE

__all__ = ["Predictor", "SemanticRoleLabelerPredictor", "to_allennlp"]

_SRL_MODEL_NAME = re.compile(
    r"(?<![a-z])(srl|openie|semantic.role|open.information)", re.IGNORECASE
)
"""Matches the names of AllenNLP's SRL archives, predictors and model types, including OpenIE."""


def _read_model_type(path: Path) -> str:
    """Return the model type of the local AllenNLP archive `path`, a tar file or a directory."""
    try:
        if path.is_dir():
            config = (path / "config.json").read_bytes()
        else:
            with tarfile.open(path) as archive:
                members = (member for member in archive if Path(member.name).name == "config.json")
                config = (archive.extractfile(next(members)) or BytesIO()).read()
        return str(json.loads(config)["model"]["type"])
    except OSError, tarfile.TarError, StopIteration, ValueError, LookupError, TypeError:
        raise SrlError(
            f"{path} is neither a spacy-srl model directory nor an AllenNLP archive."
        ) from None


def _validate_model_name(name: str) -> None:
    """Raise `SrlError` unless `name` denotes one of AllenNLP's SRL models."""
    if not _SRL_MODEL_NAME.search(name):
        raise SrlError(
            f"{name} is not a semantic role labeler. spacy-srl replaces no other AllenNLP model."
        )


def _get_sentence(inputs: Mapping[str, Any]) -> str:
    """Return `inputs["sentence"]`. Raise `SrlError` if it is missing or not a string."""
    if not isinstance(inputs, Mapping) or not isinstance(inputs.get("sentence"), str):
        raise SrlError(f'Expected an input like {{"sentence": "She sold it."}}, not {inputs!r}.')
    sentence: str = inputs["sentence"]
    return sentence


class Predictor:
    """A semantic role labeler with the interface of AllenNLP's predictor.

    Args:
        **config: Options of the `srl` component. `predicates` defaults to `["verb"]`.

    Attributes:
        nlp: The spaCy pipeline that labels the sentences.

    Raises:
        SrlError: If an option has an invalid value.
    """

    def __init__(self, **config: Any) -> None:
        self.nlp = create_blank_pipeline()
        self.nlp.add_pipe("srl", config={"predicates": ["verb"], **config})

    @classmethod
    def from_path(
        cls, archive_path: str | Path, predictor_name: str | None = None, *_: Any, **__: Any
    ) -> Predictor:
        """Create a predictor. AllenNLP's other arguments, such as `cuda_device`, are ignored.

        Args:
            archive_path: A spacy-srl model directory, or the path or URL of an AllenNLP SRL
                archive. An archive is not downloaded: it selects the bundled model.
            predictor_name: AllenNLP's name for the predictor. It is only validated.

        Returns:
            The predictor.

        Raises:
            SrlError: If `archive_path` or `predictor_name` is not that of an SRL model.
        """
        path = Path(archive_path).expanduser()
        if predictor_name:
            _validate_model_name(predictor_name)
        if (path / MANIFEST_FILE).is_file():
            return cls(model=str(path.resolve()))
        if not path.name.endswith(".tar.gz"):
            _validate_model_name(_read_model_type(path))
        elif not _SRL_MODEL_NAME.search(path.name):
            _validate_model_name(_read_model_type(path) if path.is_file() else path.name)
        return cls()

    def predict(self, sentence: str) -> dict[str, Any]:
        """Label one sentence.

        Args:
            sentence: The text to label.

        Returns:
            A dict with `words` and `verbs`, as from `to_allennlp`.

        Raises:
            SrlError: If `sentence` is not a string.
        """
        return self.predict_json({"sentence": sentence})

    def predict_json(self, inputs: Mapping[str, Any]) -> dict[str, Any]:
        """Label one sentence in AllenNLP's input format.

        Args:
            inputs: A mapping such as `{"sentence": "She sold it."}`.

        Returns:
            A dict with `words` and `verbs`, as from `to_allennlp`.

        Raises:
            SrlError: If `inputs` has no string under the key `sentence`.
        """
        return to_allennlp(self.nlp(_get_sentence(inputs)))

    def predict_batch_json(self, inputs: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
        """Label several sentences in batches.

        Args:
            inputs: Mappings such as `{"sentence": "She sold it."}`.

        Returns:
            The result of `predict_json` for each input, in order.

        Raises:
            SrlError: If an input has no string under the key `sentence`.
        """
        return list(map(to_allennlp, self.nlp.pipe(map(_get_sentence, inputs))))

    def predict_tokenized(self, tokenized_sentence: Sequence[str]) -> dict[str, Any]:
        """Label one tokenized sentence.

        Args:
            tokenized_sentence: The words of the sentence.

        Returns:
            A dict with `words` and `verbs`. Each verb has a tag for every word, even a blank one.

        Raises:
            SrlError: If `tokenized_sentence` is a string.
        """
        if isinstance(tokenized_sentence, str):
            raise SrlError(
                "`tokenized_sentence` must be a list of words. For a string, use predict."
            )
        words = list(tokenized_sentence)
        # A zero-width space is the placeholder for a blank word, because the models skip both.
        tokens = [word if word.strip() else "\u200b" for word in words]
        doc = Doc(self.nlp.vocab, tokens, sent_starts=[i == 0 for i in range(len(tokens))])
        return to_allennlp(self.nlp(doc)) | {"words": words}


SemanticRoleLabelerPredictor = Predictor
