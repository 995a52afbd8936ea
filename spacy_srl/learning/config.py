"""The configuration of a training run. The field names are the keys of the YAML config files."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

import srsly

from spacy_srl.learning.stored_names import STORED_ARCHITECTURE_KEYS

PredicateCoverage = Literal["all", "verbs", "some", "examples", "trees"]
"""Which predicates a source annotates. `examples` is like `some`, with the annotation style of
the frame files. A `trees` source annotates no predicates."""


@dataclass(frozen=True, kw_only=True)
class SourceConfig:
    """One file of training data."""

    path: str
    """The path of the file, relative to the corpus directory."""
    epochs: float = 1.0
    labels: PredicateCoverage | Literal["happened"] = "all"
    """What the file annotates. `happened` means that it has only factuality judgments."""
    judged: str = ""
    """The path of a file of factuality judgments for the same sentences, if there is one."""


@dataclass(frozen=True, kw_only=True)
class ArchitectureConfig:
    """The sizes and options of the layers that are added to the pretrained encoder."""

    word_width: int = 384
    """The width of the word vectors, to which the encoder's output is projected."""
    chart_width: int = 160
    """The hidden width of the chart scorer, the tagger and the predicate detector."""
    identifier_width: int = 128
    """The input width of the argument identifier's LSTMs."""
    lstm_width: int = 96
    """The hidden width of each LSTM direction."""
    boundary_width: int = 64
    """The width of the start and end vectors from which spans are scored."""
    classifier_width: int = 384
    """The hidden width of the roleset and role classifiers."""
    roleset_width: int = 96
    """The width of the roleset feature embeddings."""
    factuality_width: int = 96
    """The hidden width of the head that predicts `happened`, or 0 to omit that head."""
    predict_boundaries: bool = True
    """Whether to predict where phrases start and end, so that the chart can skip most spans."""
    use_case_embeddings: bool = False
    """Whether to embed each word's capitalization, for a BERT with an uncased vocabulary."""

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> ArchitectureConfig:
        """Read `stored`, the "shape" entry of `model.json` or `network.json`."""
        field_names = {key: name for name, key in STORED_ARCHITECTURE_KEYS.items()}
        # Released models also have the key "attention_layers", which is 0 in all of them.
        fields = {field_names[key]: stored[key] for key in stored.keys() - {"attention_layers"}}
        # Models of format 1 have neither of these heads, nor keys for them.
        defaults: dict[str, Any] = {"factuality_width": 0, "predict_boundaries": False}
        return cls(**defaults | fields)

    def to_stored(self) -> dict[str, Any]:
        """Return the "shape" entry of `model.json` or `network.json`."""
        return {STORED_ARCHITECTURE_KEYS[name]: value for name, value in asdict(self).items()}


@dataclass(frozen=True, kw_only=True)
class TrainingConfig:
    """The data and hyperparameters of a training run."""

    encoder: str = ""
    """The name or directory of the pretrained encoder. Fine-tuning does not use it."""
    sources: tuple[SourceConfig, ...]
    architecture: ArchitectureConfig = ArchitectureConfig()
    encoder_learning_rate: float = 2.5e-4
    embedding_learning_rate: float = 0.0
    """The learning rate of the encoder's embeddings. With 0, they are frozen."""
    head_learning_rate: float = 1.5e-3
    layer_decay: float = 1.0
    """The ratio of each encoder layer's learning rate to that of the layer above it."""
    frozen_layer_count: int = 0
    """The number of encoder layers, from the bottom, that are not trained."""
    dropout: float = 0.1
    encoder_dropout: float = 0.0
    """Sampling its masks takes a sixth of each step on a CPU, and short runs do not need it."""
    weight_averaging_fraction: float = 0.0
    """The final fraction of the run over which the weights are averaged."""
    batch_subwords: int = 700
    """The approximate number of subwords in a batch, including padding."""
    unlabeled_epochs: float = 0.0
    """The number of epochs over the text that only the teacher has labeled."""
    words_per_file: int = 450_000
    """The number of words sampled from each file of that text, so that no file dominates."""
    mining_words_per_file: int = 0
    """The number of words of each file, including that sample, to search for hard examples."""
    focused: float = 0.0
    """The final fraction of the run, which oversamples the sentences with the largest errors."""
    glosses: bool = False
    """Whether to initialize roleset embeddings from their descriptions in the frame files."""
    kept_heads: float = 1.0
    """The fraction of the encoder's attention heads that structured pruning retains."""
    kept_units: float = 1.0
    """The fraction of the encoder's feed-forward units that structured pruning retains."""
    syntax_only: bool = False
    """Whether to omit the roleset and argument labels."""
    teacher_weight: float = 0.4
    """The weight of the teacher's probabilities where a sentence also has gold labels."""
    vector_loss_weight: float = 4.0
    """The initial weight of the distance to the teacher's word vectors. It decays to 0."""
    factuality_loss_weight: float = 2.0
    correction_sample_count: int = 0
    """If positive, rules correct the teacher's labels: negations, denials, refusals and questions
    override factuality, and verbs receive their implicit subjects. The sentences that each rule
    corrects, and those with each rare construction, are sampled this many additional times."""
    argument_marks: Literal["none", "single", "core"] = "none"
    """Which of Yi and Palmer's marks to add to the labels of argument constituents."""
    seed: int = 0

    @classmethod
    def from_yaml(cls, path: Path) -> TrainingConfig:
        """Read the config file `path`."""
        fields = srsly.read_yaml(path)
        fields["sources"] = tuple(SourceConfig(**source) for source in fields["sources"])
        fields["architecture"] = ArchitectureConfig(**fields.get("architecture", {}))
        return cls(**fields)
