"""Whether the text presents an event as having happened, by kind of construction."""

import pytest

from spacy_srl import from_json, to_json
from tests.helpers import build_pipeline

# An asterisk marks the predicate.
HAPPENED = [
    "The roof was *repaired in June.",
    "The pilot managed to *land the plane.",
    "She was forced to *resign.",
    "The company admitted that it *dumped the waste.",
    "Police said the man *stole a car.",
    "The barn *was red.",
    "The minister made a *decision.",
    "The council's *approval surprised everyone.",
]
NOT_HAPPENED = [
    "The minister did not *resign.",
    "No juror *supported the verdict.",
    "Neither side *won the war.",
    "The barn *was not red.",
    "The minister did not make a *decision.",
    "The owner refused to *sell the farm.",
    "The team failed to *reach the final.",
    "He forgot to *lock the door.",
    "The company denied that it *dumped the waste.",
    "Officials denied *taking bribes.",
    "The firm plans to *buy a rival.",
    "The firm will *buy a rival.",
    "Did the club *sign the player?",
    "If the river *rises, the road will close.",
    "*Close the door.",
]


@pytest.mark.parametrize("marked_text", HAPPENED + NOT_HAPPENED)
def test_happened_for_each_construction_matches_factuality(nlp, marked_text):
    doc = nlp(marked_text.replace("*", ""))
    frame = next(frame for frame in doc._.srl if frame.predicate.idx == marked_text.index("*"))
    assert (frame.happened > 0.5) == (marked_text in HAPPENED)
    assert frame.happened in [restored.happened for restored in from_json(to_json(doc))._.srl]


def test_happened_without_factuality_head_is_none():
    assert build_pipeline(model="joint")("She left.")._.srl[0].happened > 0.5
    assert build_pipeline(model="linear")("She left.")._.srl[0].happened is None
