"""`is_fact` on the frames of the default model. An asterisk marks the predicate under test."""

from dataclasses import replace

import pytest

from spacy_srl import to_triples
from tests.events.gold_sentences import build_gold_doc
from tests.events.helpers import get_marked_row


@pytest.mark.parametrize(
    "marked_text",
    [
        "Police said the man *stole the car.",
        "The owner told reporters that the firm *closed the plant.",
        '"We *closed the plant," the owner said.',
        "According to the police, the driver *ran a red light.",
        "She regretted that the firm *closed the plant.",
        "She did not realize that the firm had *closed the plant.",
        "The fact that he *lied angered us.",
        "It is clear that he *paid.",
        "He admitted *stealing the car.",
        "He was convicted of *stealing the car.",
        "The storm forced the airport to *close.",
        "They had to *abandon the ship.",
        "The mayor resigned after *losing the vote.",
        "Did the man who *sold the mill leave?",
        "The president's *pardon of the general outraged victims.",
    ],
)
def test_is_fact_is_true_for_asserted_entailed_or_presupposed_event(nlp, marked_text):
    assert get_marked_row(nlp, marked_text)["is_fact"] is True


@pytest.mark.parametrize(
    "marked_text",
    [
        "The firm did not *close the plant.",
        "No payment was *made.",
        "Scientists refuted that the drug *cured cancer.",
        "He claimed that the firm *closed the plant.",
        "Prosecutors allege that he *stole the money.",
        "Police did not say that the man *stole the car.",
        "Witnesses said they believed the driver *fled.",
        "Officials denied reports that the army *shelled the town.",
        "There are rumours that the mayor *resigned.",
        "According to rumours, the mayor *resigned.",
        "The mayor is said to have *resigned.",
        "The mayor reportedly *resigned.",
        "He was charged with *murdering his wife.",
        "The firm hired an accountant to *audit the books.",
        "The gunman tried to *flee.",
        "The guards prevented him from *leaving.",
        "The bank seems to have *lost money.",
        "It is possible that he *paid.",
        "It is false that he *paid.",
        "According to reports, the mayor *resigned.",
        "The blast *was probably an accident.",
        "He was indicted for *stealing the money.",
        "They want to find a nurse who *worked in Wales.",
        "He nearly *drowned.",
        "He either *resigned or was fired.",
        "He may have *paid.",
        "If he had *paid, we would have left.",
        "The union called for the *release of the prisoners.",
        "The new rules *take effect in May next year.",
    ],
)
def test_is_fact_is_false_for_event_that_text_leaves_open(nlp, marked_text):
    assert get_marked_row(nlp, marked_text)["is_fact"] is False


@pytest.mark.parametrize(("happened", "expected"), [(None, True), (0.9, True), (0.2, False)])
def test_is_fact_uses_happened_only_if_model_predicts_it(happened, expected):
    doc = build_gold_doc("Gold rose 5%.")
    doc._.srl = [replace(frame, happened=happened) for frame in doc._.srl]
    assert [event.is_fact for event in doc._.srl_events] == [expected]


def test_later_sentence_of_quotation_is_reported_fact_with_source(nlp):
    doc = nlp('Ann Lee said: "We sold the mill. We bought a farm."')
    row, event = to_triples(doc)[-1], doc._.srl_events[-1]
    assert (row["lemma"], row["status"], row["is_fact"]) == ("buy", "reported", True)
    assert row["source"] == row["source_entity"] == event.source.text == "Ann Lee"


def test_parent_start_is_start_of_parent_row():
    denied, polluted = to_triples(
        build_gold_doc("The ministry denied that the factory polluted the lake.")
    )
    assert (denied["parent_start"], polluted["parent_start"]) == (None, denied["start"])
