"""Sentence boundaries from punctuation, layout and the caller's annotations."""

import pytest
import spacy
from spacy.tokens import Doc

from spacy_srl.storage.sentence_alignment import get_sentence_spans

BLANK_NLP = spacy.blank("en")


@pytest.mark.parametrize(
    "sentences",
    [
        ["She left. ", "He stayed! ", "Why?"],
        ["she left. ", "he stayed."],
        ["A title\n\n", "The text"],
        ["A title\r\n \r\n", "The text"],
        ["# A title\n", "The text"],
        ["Mayor Opens the Bridge\n", "The work took a year."],
        ["The Bank of England lent\nThe Times some money."],
        ["The Bank of\nEngland lent it."],
        ["Thanks For The Prompt Service\nAnd The Great Job"],
        ["It opens on Wed. and shuts on Fri. at noon."],
        ["The line is\nwrapped here."],
        ["It ended in\n1990. ", "Then came\n- as feared - a flood."],
        ["Tasks:\n", "- Restart it\n", "- Send the\n  report"],
        ["1. Open it\n", "2. Close it"],
        ["Tasks\n", "• Restart it"],
        ["Dr. Lee of the U.S. Navy met J. K. Smith at 5 p.m. on Monday."],
        ["It is paid by Party A. ", "Party B signs Exhibit C. ", "Fees are due."],
        ["2.9 Packaging and Promotion   ", "Manufacturer shall pay."],
        ["DR. LEE MET MR. SMITH."],
        ["SHE SOLD IT... WHICH WAS WISE."],
        ["It sells pens, ink, etc. to Acme Inc. and others (see fig. 2)."],
        ["She moved to the U.S. ", "He stayed."],
        ['"Why?" she asked. ', '"Go home." ', "He went."],
        ["(He left.) ", "She stayed."],
        ["See https://example.org/a.b?c=d. ", "It costs $3.50."],
        ["Well... maybe. :) ", "Fine."],
    ],
)
def test_sentence_spans_of_concatenated_sentences_match_originals(sentences):
    spans = get_sentence_spans(BLANK_NLP("".join(sentences)))
    assert [span.text for span in spans] == [sentence.strip() for sentence in sentences]


def test_sentence_spans_with_preset_boundaries_preserve_them():
    words = ["She", "left", ".", "He", "stayed", "and", "slept"]
    doc = Doc(BLANK_NLP.vocab, words, sent_starts=[i in (0, 5) for i in range(len(words))])
    assert [span.text for span in get_sentence_spans(doc)] == ["She left . He stayed", "and slept"]
