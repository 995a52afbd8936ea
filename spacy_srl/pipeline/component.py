"""The component that all five factories create. It runs one stage, or all four."""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Self
from weakref import ref

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from spacy_srl.annotations.frames import Argument, Frame
from spacy_srl.core.errors import SrlError
from spacy_srl.engine.labeler import STAGES, Labeler
from spacy_srl.engine.loading import Loader
from spacy_srl.engine.options import Options, inherit_settings
from spacy_srl.engine.threads import ThreadPool
from spacy_srl.pipeline import doc_adapter, legacy_pickles, serialization
from spacy_srl.pipeline.base_component import BaseComponent
from spacy_srl.pipeline.doc_adapter import DocState
from spacy_srl.pipeline.serialization import ComponentState, SharedArchives
from spacy_srl.pipeline.srsly_patch import cache_msgpack_hooks
from spacy_srl.pipeline.user_constraints import (
    ConstraintFunctions,
    build_user_constraints,
    resolve_constraint_functions,
)
from spacy_srl.preprocessing.line_break_rescoring import rescore_line_breaks
from spacy_srl.storage.sentence_alignment import AlignedSentence, find_aligned_sentence
from spacy_srl.storage.trees import read_parsed_sentences


class SrlComponent(BaseComponent):
    """A spaCy component that labels semantic roles. Create it with `nlp.add_pipe("srl")`.

    Args:
        nlp: The pipeline, whose language must be English.
        name: The component's name in the pipeline.
        stages: The consecutive stages to run, from "parse", "identify", "classify" and "infer".
        settings: The options. One that is None is inherited from the previous stage, or else has
            its default value.

    Raises:
        SrlError: The language is not English, or an option is invalid.
    """

    def __init__(
        self, nlp: Language, name: str, stages: Sequence[str], settings: Mapping[str, Any]
    ) -> None:
        super().__init__(nlp, name)
        self.stages = stages
        self._nlp: ref[Language] | None = ref(nlp)
        self._serialized_archives: SharedArchives = {}
        explicit_settings = {key: value for key, value in settings.items() if value is not None}
        if previous_stage := self._find_previous_stage():
            explicit_settings = inherit_settings(previous_stage.settings, explicit_settings)
        self._apply_settings(explicit_settings, Loader())

    def _apply_settings(
        self,
        settings: dict[str, Any],
        loader: Loader,
        constraint_functions: ConstraintFunctions | None = None,
    ) -> None:
        """Validate and set `settings`. `constraint_functions` default to the registry's."""
        self.settings, self.options, self.loader = settings, Options(**settings), loader
        if constraint_functions is None:
            names = self.options.extra_constraints if "infer" in self.stages else ()
            constraint_functions = resolve_constraint_functions(names)
        self._constraint_functions = constraint_functions
        self._labeler: Labeler | None = None

    def _get_earlier_components(self) -> dict[str, SrlComponent]:
        """Return the `SrlComponent` objects that precede this one in its pipeline, by name."""
        nlp, components = self._nlp and self._nlp(), {}
        for name, component in nlp.components if nlp else ():
            if component is self:
                break
            if isinstance(component, SrlComponent):
                components[name] = component
        return components

    def _find_previous_stage(self) -> SrlComponent | None:
        """Return the nearest earlier component whose last stage precedes this one's first."""
        earlier_stages = STAGES[: STAGES.index(self.stages[0])]
        for component in reversed(self._get_earlier_components().values()):
            if component.stages[-1] in earlier_stages:
                return component
        return None

    @property
    def labeler(self) -> Labeler:
        """The labeler, loaded lazily: `spacy.load` creates a component before reading its files."""
        if self._labeler is None:
            self._labeler = Labeler(self.options, self.loader)
        return self._labeler

    def _load_model(self) -> Labeler:
        return self.labeler

    def _create_pool(self) -> ThreadPool:
        return ThreadPool(self.options.threads)

    def _submit_batch(self, docs: Sequence[Doc], pool: ThreadPool) -> Iterator[Doc]:
        parser, lexicon = self.labeler.system.parser, self.labeler.lexicon
        boundary_scorer = partial(rescore_line_breaks, parser.parse)
        states = deque(
            doc_adapter.read_doc(doc, self.stages, lexicon, boundary_scorer) for doc in docs
        )
        sentences_by_key: defaultdict[Hashable, list[tuple[Doc, AlignedSentence]]]
        sentences_by_key = defaultdict(list)
        for state in states:
            for sentence in state.sentences:
                sentences_by_key[doc_adapter.get_batch_key(sentence)].append((state.doc, sentence))
        groups = []
        for sentences in sentences_by_key.values():
            sizes = [parser.get_input_size(sentence.words) for _, sentence in sentences]
            groups += pool.group_by_size(sentences, sizes)
        return self._collect_results(states, pool.map(self._label_group, groups))

    def _label_group(self, group: Sequence[tuple[Doc, AlignedSentence]]) -> None:
        """Run the stages on the sentences in `group`, and assign the results to them."""
        # Sorting by length minimizes padding.
        group = sorted(group, key=lambda item: -len(item[1].words))
        sentences = [sentence for _, sentence in group]
        functions = self._constraint_functions
        build_constraints = partial(build_user_constraints, functions, group) if functions else None
        batch = self.labeler(doc_adapter.build_batch(sentences), self.stages, build_constraints)
        doc_adapter.assign_results(sentences, batch, self.stages[-1])

    def _collect_results(self, states: deque[DocState], tasks: Iterator[None]) -> Iterator[Doc]:
        """Wait for `tasks`, then write the results in `states` to their Docs and yield those."""
        deque(tasks, maxlen=0)
        # Objects that are allocated and freed one Doc at a time trigger no garbage collection.
        while states:
            doc_adapter.write_doc(
                states[0], self.stages, self.labeler.lexicon, self.options.predicates
            )
            yield states.popleft().doc

    def explain(self, frame: Frame, argument: Argument) -> Mapping[str, float]:
        """List the features that contributed to the role of an argument.

        Args:
            frame: A frame that this component produced.
            argument: An argument of `frame`.

        Returns:
            For each feature, its weight for `argument.role` minus its weight for no role, in order
            of decreasing magnitude.

        Raises:
            SrlError: The model is not "linear" or "shallow", or does not have `argument.role`.
        """
        from spacy_srl.ml.linear.model import FeatureModel

        model, doc = self.labeler.system.model, frame.predicate.doc
        if not isinstance(model, FeatureModel):
            raise SrlError('Only model="linear" and model="shallow" have features to list.')
        if argument.role not in model.roles:
            raise SrlError(f"The model has no role {argument.role!r}.")
        predicate_span = doc[frame.predicate.i : frame.predicate.i + 1]
        sentences = read_parsed_sentences(doc, doc.text)
        sentence = find_aligned_sentence(sentences, predicate_span, "The predicate")
        assert sentence.parse
        word_index, _ = sentence.get_word_range(predicate_span, "The predicate")
        word_range = sentence.get_word_range(argument.span, "The argument")
        return model.explain_role(sentence.parse, word_index, word_range, argument.role)

    def score(self, examples: Iterable[Example], **_: object) -> dict[str, Any]:
        """Score predicted frames, for `Language.evaluate`.

        Args:
            examples: Pairs of a predicted Doc and a reference Doc that has gold frames.

        Returns:
            The `spans_srl_*` metrics, or an empty dict if the component does not run inference.
        """
        from spacy_srl.evaluation.doc_metrics import compute_spacy_scores

        return compute_spacy_scores(examples) if "infer" in self.stages else {}

    def _get_state(self) -> ComponentState:
        """Return the data to save, loading the models if they are not loaded yet."""
        _ = self.labeler
        return ComponentState(self.settings, self.loader)

    def _get_shared_archives(self) -> SharedArchives:
        """Return the models of the earlier components in the pipeline."""
        components = self._get_earlier_components()
        return {name: component.loader.files for name, component in components.items()}

    def _restore_state(self, state: ComponentState) -> Self:
        """Use the models of `state`. The options in the pipeline's config take precedence."""
        # A stage that is loaded without its previous stage keeps the options that it inherited.
        source = self._find_previous_stage() or state
        previous_settings = {} if "parse" in self.stages else source.settings
        self._apply_settings(inherit_settings(previous_settings, self.settings), state.loader)
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """Serialize the component's settings and models.

        Args:
            exclude: Ignored. spaCy passes it to every component.

        Returns:
            The data for `from_bytes`.
        """
        # spaCy may exclude the previous component, so a model is stored as a reference only if
        # that component has just serialized it.
        shared_archives: SharedArchives = {}
        for previous in list(self._get_earlier_components().values())[-1:]:
            shared_archives, previous._serialized_archives = previous._serialized_archives, {}
        self._serialized_archives = {**shared_archives, self.name: self.loader.files}
        return serialization.dump_bytes(self._get_state(), shared_archives)

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        """Load the component's models from bytes.

        Args:
            data: The result of `to_bytes`.
            exclude: Ignored. spaCy passes it to every component.

        Returns:
            This component.

        Raises:
            ModelError: `data` is corrupt, has a later format version, or refers to the model of a
                component that is not in the pipeline.
        """
        state = serialization.load_bytes(data, self.name, self._get_shared_archives())
        return self._restore_state(state)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Save the component's settings and models.

        Args:
            path: The output directory, which is created if it does not exist.
            exclude: Ignored. spaCy passes it to every component.
        """
        serialization.write_directory(self._get_state(), Path(path), self._get_shared_archives())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        """Load the component's models from a directory.

        Args:
            path: A directory that `to_disk` wrote.
            exclude: Ignored. spaCy passes it to every component.

        Returns:
            This component.

        Raises:
            ModelError: A file is missing or corrupt, or has a later format version.
        """
        return self._restore_state(serialization.read_directory(Path(path), self.name))

    def __getstate__(self) -> dict[str, Any]:
        # The keys are part of the stored format. This class is the only one that a pickle names.
        return serialization.dump_pickle_state(self._get_state()) | {
            "name": self.name,
            "stages": self.stages,
            "error_handler": self._error_handler,
            # The process that unpickles the component may not have registered these functions.
            "constraint_functions": self._constraint_functions,
        }

    def __setstate__(self, data: dict[str, Any]) -> None:
        if "format" not in data:
            data = legacy_pickles.migrate_state(data)
        settings, loader = serialization.load_pickle_state(data)
        cache_msgpack_hooks()
        self.name, self.stages = data["name"], data["stages"]
        self._nlp, self._error_handler, self._serialized_archives = None, data["error_handler"], {}
        self._apply_settings(settings, loader, data["constraint_functions"])
