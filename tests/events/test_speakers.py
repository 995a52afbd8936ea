import pytest

from spacy_srl import to_triples
from spacy_srl.events.quotations import find_quotations


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"We left," Ann said. "It\'s late."', ['"We left,"', '"It\'s late."']),
        ("“He said \u2018no\u2019 twice.”", ["“He said \u2018no\u2019 twice.”"]),
        ("'We won't join the farmers' union,' Ann said.", ["'We won't join the farmers' union,'"]),
        ('"We left.\n\n"It was late." Tom stayed.', ['"We left.\n\n"It was late."']),
        ('"We left.\nIt was late." Tom stayed.', ['"We left.\nIt was late."']),
        ('"We left.\n\nTom stayed.', ['"We left.']),
        ("The 12\" disc sold well in the '90s, as did the bands' tapes.", []),
    ],
)
def test_find_quotations_returns_outermost_ranges(text, expected):
    assert [text[start:end] for start, end in find_quotations(text)] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"We cut fares," Tessa Quill said. "We also hired drivers."', "Tessa Quill"),
        ('"We cut fares," said Mayor Tessa Quill. "Sales rose. We hired drivers."', "Tessa Quill"),
        ("'We cut fares,' Tessa Quill said. 'We hired drivers.'", "Tessa Quill"),
        ("“We hired drivers. We cut fares,” Tessa Quill said.", "Tessa Quill"),
        ('Tessa Quill said: "We cut fares. We hired drivers."', "Tessa Quill"),
        ('Tessa Quill said:\n\n"We cut fares.\n\n"We hired drivers."', "Tessa Quill"),
        ('"We cut fares," Tessa Quill said.\n\n"We also hired drivers."', "Tessa Quill"),
        ('Tessa Quill said that fares would fall. "We hired drivers."', "Tessa Quill"),
        ('Tessa Quill smiled. "We hired drivers."', "Tessa Quill"),
        ('Tessa Quill defended the plan: "The city hired drivers."', "Tessa Quill"),
        ('"We hired drivers. Sales rose!" Tessa Quill shouted.', "Tessa Quill"),
        ('"We hired drivers. Sales rose," according to Tessa Quill.', "Tessa Quill"),
        ('Tessa Quill: "We hired drivers."', "Tessa Quill"),
        ('Fares fell. Tessa Quill, mayor of Cork: "Sales rose. We hired drivers."', "Tessa Quill"),
        ('Ida Brandt: "We cut fares."\nTessa Quill: "We hired drivers."', "Tessa Quill"),
        ('"We hired drivers." - Mayor Tessa Quill', "Tessa Quill"),
        ("“We hired drivers.”\n— Tessa Quill, mayor of Cork\n\nFares fell.", "Tessa Quill"),
        ('"We cut fares," Ida Brandt said. "We hired drivers," Tessa Quill said.', "Tessa Quill"),
        ('"Ida Brandt said that Acme hired drivers," Tessa Quill said.', "Ida Brandt"),
        ('"We cut fares," Tessa Quill said. The city hired drivers.', None),
        ('"What did you do?" Tessa Quill asked.\n\n"We hired drivers."', None),
        ('"I cut fares," Ann said.\n\n"I hired drivers."', None),
        ('"We cut fares."\n\n"We hired drivers."', None),
        ('Note: "We hired drivers."', None),
        ('Fares fell in May. "We hired drivers."', None),
        ('"We hired drivers." - Acme denied this.', None),
        ('Tessa Quill never said that fares fell. "We hired drivers."', None),
    ],
)
def test_source_entity_of_quoted_event_is_its_speaker(nlp, text, expected):
    (row,) = [row for row in to_triples(nlp(text)) if row["predicate"] == "hired"]
    assert row["source_entity"] == expected
    assert expected is None or expected in row["source"]


def test_speaker_outside_selected_span_is_found(nlp):
    doc = nlp('"We cut fares," Tessa Quill said. "Sales rose. We hired drivers."')
    assert doc[-5:]._.srl_events[-1].source.text == "Tessa Quill"
