"""The adapter for benepar, which no other module imports. It needs the `benepar` extra."""

import threading
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from spacy.tokens import Span, Token

from spacy_srl.core.batch import Parse, Words
from spacy_srl.core.errors import ModelError
from spacy_srl.core.trees import Tree

_BENEPAR_EXTENSIONS: dict[type[Span | Token], tuple[str, ...]] = {
    Span: ("labels", "parse_string", "constituents", "parent", "children"),
    Token: ("labels", "parse_string", "parent"),
}
_EXTENSIONS_TO_REMOVE = [
    (spacy_class, name)
    for spacy_class, names in _BENEPAR_EXTENSIONS.items()
    for name in names
    if not spacy_class.has_extension(name)
]

with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    from benepar import nkutil, parse_base, parse_chart, retokenization
    from benepar.integrations.downloader import locate_model

# Importing benepar registers lambda extensions, which would break `n_process` under spawn.
for _spacy_class, _name in _EXTENSIONS_TO_REMOVE:
    if _spacy_class.has_extension(_name):
        _spacy_class.remove_extension(_name)

ChartParser = parse_chart.ChartParser
WEIGHTS_FILE = "benepar_model.bin"
_MAX_SUBWORD_COUNT = 490
"""Below the encoders' limit of 512, because benepar's spacing and normalization add subwords."""


class _Retokenizer(retokenization.Retokenizer):
    """benepar's retokenizer without `build_inputs_with_special_tokens` (not in transformers 5)."""

    def __init__(self, name: str, retain_start_stop: bool = False) -> None:
        super().__init__(name, retain_start_stop=False)
        self.retain_start_stop = retain_start_stop
        special_mask = self.tokenizer("a", return_special_tokens_mask=True)["special_tokens_mask"]
        # benepar itself adds T5's start token and GPT-2's stop token.
        prefix_length = special_mask.index(0) + self.is_t5
        suffix_length = special_mask[::-1].index(0) + self.is_gpt2
        self.start_token_idx = prefix_length - 1 if prefix_length else -1
        self.stop_token_idx = -suffix_length if suffix_length else 0


retokenization.Retokenizer = _Retokenizer


class _InputExample(parse_base.BaseInputExample):
    """An untagged sentence. benepar dictates the attribute and method names."""

    words: Sequence[str] = ()
    space_after: Sequence[bool] = ()
    tree = None

    def __init__(self, words: Sequence[str], space_after: Sequence[bool]) -> None:
        self.words = words
        self.space_after = space_after

    def leaves(self) -> Sequence[str]:
        return self.words

    def pos(self) -> list[tuple[str, str]]:
        return [(word, "UNK") for word in self.words]


def create_parser(
    encoder: str, tags: Sequence[str], labels: Sequence[str], *, width: int, hidden_width: int
) -> Any:
    """Create an untrained chart parser directly on top of `encoder`.

    The encoder is initialized with its pretrained weights, unless `encoder` is a directory that
    has none. `labels[0]` is the label of a span that is not a constituent. `width` is the size of
    a word vector, and `hidden_width` that of the hidden layers of the tag and label classifiers.
    """
    hparams = nkutil.HParams(
        use_pretrained=True,
        pretrained_model=encoder,
        use_chars_lstm=False,
        use_encoder=False,
        d_model=width,
        d_label_hidden=hidden_width,
        predict_tags=True,
        d_tag_hidden=hidden_width,
        tag_loss_scale=1.0,
        force_root_constituent=False,
    )
    tag_ids = {tag: index for index, tag in enumerate(tags)}
    label_ids = {label: index for index, label in enumerate(labels)}
    is_config_only = Path(encoder).is_dir() and not any(Path(encoder).glob("*.safetensors"))
    parser = ChartParser(tag_ids, label_ids, None, hparams, encoder if is_config_only else None)
    # With a prefix space, a word has the same subwords at any position, so they can be cached.
    pre_tokenizer = parser.retokenizer.tokenizer.backend_tokenizer.pre_tokenizer
    if hasattr(pre_tokenizer, "add_prefix_space"):
        pre_tokenizer.add_prefix_space = parser.retokenizer.tokenizer.add_prefix_space = True
    return parser


def save_checkpoint(parser: Any, weights: Mapping[str, torch.Tensor], directory: Path) -> None:
    """Write `parser` with `weights` to `directory`, in the format that `benepar.Parser` loads."""
    config = parser.pretrained_model.config
    config.benepar = {**parser.config, "hparams": {**parser.config["hparams"], "spaced": True}}
    config.save_pretrained(directory)
    parser.retokenizer.tokenizer.save_pretrained(directory)
    torch.save(weights, directory / WEIGHTS_FILE)


def is_installed(name: str) -> bool:
    """Return whether benepar can locate a checkpoint called `name`."""
    try:
        return bool(locate_model(name))
    except LookupError:
        return False


class BeneparParser:
    """A `Parser` that runs a benepar checkpoint, given by name or directory, in benepar itself."""

    makes_charts = False

    def __init__(self, name: str) -> None:
        self._lock = threading.Lock()
        try:
            self._parser = ChartParser.from_trained(locate_model(str(Path(name).expanduser())))
        except (LookupError, OSError, ValueError, AttributeError, RuntimeError) as error:
            raise ModelError(
                f"Cannot load the benepar checkpoint {name!r} ({type(error).__name__}). Pass its "
                f"directory, or download a published checkpoint with benepar.download({name!r})."
            ) from error
        if self._parser.f_tag is None:
            raise ModelError(
                f"The benepar checkpoint {name!r} does not predict part-of-speech tags. "
                "Set `parser` to one that does."
            )

    def get_input_size(self, words: Sequence[str]) -> int:
        return len(words)

    def parse(self, words: Words) -> list[Parse]:
        # benepar toggles its network's training mode while it parses, and PyTorch is already
        # multithreaded.
        with self._lock:
            return [Parse.from_tree(tree) for tree in self.parse_trees(words.sentences)]

    def _truncate_words(self, words: Sequence[str]) -> Sequence[str]:
        """Truncate the longest of `words` until the sentence fits in `_MAX_SUBWORD_COUNT`."""
        tokenizer = getattr(self._parser.retokenizer, "tokenizer", None)
        max_length = max(map(len, words))
        while (
            tokenizer
            and max_length > 1
            and len(tokenizer.tokenize(" ".join(words))) > _MAX_SUBWORD_COUNT
        ):
            max_length //= 2
            words = [word[:max_length] for word in words]
        return words

    def parse_trees(self, sentences: Sequence[Sequence[str]]) -> list[Tree]:
        """Return the best tree for each of `sentences`."""
        from benepar.ptb_unescape import guess_space_after

        is_space_separated = self._parser.config["hparams"].get("spaced", False)
        examples = []
        for words in map(self._truncate_words, sentences):
            if is_space_separated:
                space_after = [True] * (len(words) - 1) + [False]
            else:
                space_after = guess_space_after(words)
            examples.append(_InputExample(words, space_after))
        with warnings.catch_warnings():
            # torch-struct's distributions warn that they do not define `arg_constraints`.
            warnings.simplefilter("ignore", UserWarning)
            parses = self._parser.parse(examples, return_compressed=True, subbatch_max_tokens=500)
        labels, tags = self._parser.decoder.label_from_index, self._parser.tag_from_index
        trees = []
        for words, parse in zip(sentences, parses, strict=True):
            constituents = [
                (int(start), int(end), labels[label_id])
                for start, end, label_id in zip(parse.starts, parse.ends, parse.labels, strict=True)
                if label_id
            ]
            trees.append(Tree(words, [tags[tag_id] for tag_id in parse.tags], constituents))
        return trees
