"""Headlines, unpunctuated lines and wrapped prose."""

import textwrap

import pytest

from tests.helpers import dump_frame_texts

STORY = (
    "Harlow Foods said on Monday that it had agreed to sell its two bakeries in Leeds to "
    "Pennine Mills, a rival that Sir Alan Grey founded in 1988. The unions asked the "
    "Competition Commission to block the deal, which The Times first reported in March."
)


def dump_unwrapped_frames(doc):
    """Return the frame texts of `doc`, with each run of whitespace reduced to one space."""
    return [
        (predicate, roleset, [(role, " ".join(text.split())) for role, text in arguments])
        for predicate, roleset, arguments in dump_frame_texts(doc)
    ]


def label_texts_separately(nlp, texts):
    """Return the concatenated frame texts of `texts`, each labeled as a separate Doc."""
    return [frame for doc in nlp.pipe(texts) for frame in dump_unwrapped_frames(doc)]


@pytest.mark.parametrize("convert_case", [str, str.upper, str.title])
@pytest.mark.parametrize("width", [60, 500])
def test_line_breaks_after_headline_end_sentence(nlp, convert_case, width):
    headline = convert_case("Baker sells northern plants")
    doc = nlp(f"{headline}\n{textwrap.fill(STORY, width)}")
    assert dump_unwrapped_frames(doc) == label_texts_separately(nlp, [headline, STORY])


@pytest.mark.parametrize(
    "lines",
    [
        ["Floods close coast road", "Council raises parking fees", "Police find missing boy"],
        ["I sent the invoice", "The client paid it", "We closed the account"],
        ["ann: i sold the car", "tom: who bought it", "ann: a dealer took it"],
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_line_breaks_between_unpunctuated_lines_end_sentences(nlp, lines, newline):
    assert dump_unwrapped_frames(nlp(newline.join(lines))) == label_texts_separately(nlp, lines)


@pytest.mark.parametrize("width", range(40, 101, 6))
def test_line_breaks_in_wrapped_prose_do_not_change_frames(nlp, width):
    wrapped_doc = nlp(textwrap.fill(STORY, width))
    assert dump_unwrapped_frames(wrapped_doc) == dump_unwrapped_frames(nlp(STORY))


def test_line_breaks_in_boxed_prose_do_not_start_list_items(nlp):
    boxed_text = "\n".join(f"* {line:<60} *" for line in textwrap.wrap(STORY, 60))
    expected = [frame.roleset for frame in nlp(STORY)._.srl]
    assert [frame.roleset for frame in nlp(boxed_text)._.srl] == expected
