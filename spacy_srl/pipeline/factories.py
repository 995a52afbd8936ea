"""The component factories. Every `spacy.blank` call imports this module, so it must import fast."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language

from spacy_srl.engine.defaults import COREFERENCE_DEFAULTS, OPTION_DEFAULTS

# `spacy train` does not update the component, so by default its metrics have no score weight.
_SCORE_WEIGHTS = dict.fromkeys(("spans_srl_f", "spans_srl_p", "spans_srl_r", "spans_srl_per_type"))
_FRAME_ATTRIBUTES = [
    "doc._.srl",
    "doc._.srl_events",
    "span._.srl",
    "span._.srl_events",
    "token._.srl",
]
_TREES, _CANDIDATES = "doc._.srl_trees", "doc._.srl_candidates"
_ROLES = "doc._.srl_candidate_roles"
"""Not a real attribute: it tells `analyze_pipes` that the candidates have been classified."""


def _register_factory(
    factory_name: str, stages: tuple[str, ...], requires: list[str], assigns: list[str]
) -> Callable[..., Any]:
    """Register and return the factory `factory_name`, whose components run `stages`.

    `requires` and `assigns` are the attributes that `Language.analyze_pipes` reports.
    """

    def make_component(
        nlp: Language,
        name: str,
        model: str | None,
        predicates: list[str] | None,
        parser: str | None,
        pruning: str | None,
        members: list[Any] | None,
        inference: str | None,
        constraints: list[str] | None,
        extra_constraints: list[str] | None,
        threads: int | None,
    ) -> Any:
        settings = {key: value for key, value in locals().items() if key in OPTION_DEFAULTS}
        from spacy_srl.pipeline.component import SrlComponent

        return SrlComponent(nlp, name, stages, settings)

    Language.factory(
        factory_name,
        # A later stage inherits each option that is None from the previous stage.
        default_config=OPTION_DEFAULTS if "parse" in stages else dict.fromkeys(OPTION_DEFAULTS),
        requires=requires,
        assigns=assigns,
        default_score_weights=_SCORE_WEIGHTS if "infer" in stages else {},
        func=make_component,
    )
    return make_component


make_srl = _register_factory(
    "srl", ("parse", "identify", "classify", "infer"), [], [*_FRAME_ATTRIBUTES, _TREES]
)
make_parser = _register_factory("srl_parser", ("parse",), [], [_TREES])
make_identifier = _register_factory("srl_identifier", ("identify",), [_TREES], [_CANDIDATES])
make_classifier = _register_factory(
    "srl_classifier", ("classify",), [_TREES, _CANDIDATES], [_CANDIDATES, _ROLES]
)
make_inference = _register_factory(
    "srl_inference", ("infer",), [_TREES, _CANDIDATES, _ROLES], _FRAME_ATTRIBUTES
)


@Language.factory("srl_coref", default_config=COREFERENCE_DEFAULTS, assigns=["doc.spans"])
def make_coreference(nlp: Language, name: str, model: str, threads: int | None) -> Any:
    """Create the `srl_coref` component."""
    from spacy_srl.pipeline.coreference import CoreferenceComponent

    return CoreferenceComponent(nlp, name, model, threads)
