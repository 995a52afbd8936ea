"""Line-end hyphens, HTML entities and Markdown."""

import re

import pytest

from spacy_srl.preprocessing.markup_masking import mask_code_blocks
from tests.helpers import get_role_texts
from tests.preprocessing.helpers import dump_triples


def test_dehyphenation_at_line_end_rejoins_word_and_keeps_compound_hyphen(nlp):
    doc = nlp("The council re-\njected the long-\nterm plan.")
    assert doc._.srl[0].roleset == "reject.01"
    assert dump_triples(doc)[0][:3] == ("The council", "rejected", "the long-term plan")


def test_pipeline_with_html_entities_labels_decoded_characters(nlp):
    doc = nlp("Se&ntilde;or Ruiz didn&#39;t sell the farm.")
    assert dump_triples(doc) == [("Señor Ruiz", "sell", "the farm", True, None)]


def test_pipeline_with_markdown_ignores_syntax_and_code_blocks(nlp):
    doc = nlp("She **sold** [the boat](http://a.org/b).\n\n```\nprint(total)\nreturn it\n```\n")
    assert len(doc._.srl) == 1
    assert get_role_texts(doc, "sold")["ARG1"].startswith("the boat")


@pytest.mark.parametrize(
    "text",
    [
        "\tThe Tenant shall not sublet the flat except under clause 4(b);",
        "    see clause 4(b);",
        "    sublet the flat under Schedule IV(2):",
        "    He left --quickly, and in silence",
        "    He left --quickly.",
        "    import duties shall be paid by the buyer;",
        "    $ 5 million changed hands",
        "She sold it.\n\n~~~\n\nHe bought a house\n\nRain fell\n\n~~~\n\nThey left.",
        "~~~ Two\nHe bought a house.\n~~~",
        "She sold it.\n```\nHe bought a house.\n\nthey left",
        "```python\nHe bought a house.",
        "```\nHe bought a house.\n\n```python\n```",
        "```\nThe Tenant shall not paint the walls of\nthe flat\n```",
        "```text\nHe bought a house.\n```",
        "``` He bought a house.",
    ],
)
def test_mask_code_blocks_keeps_prose(text):
    expected = re.sub(r"```\w*|~~~ Two|~~~", "", text).split()
    assert mask_code_blocks(text).split() == expected


@pytest.mark.parametrize(
    "code",
    [
        "```python\nreturn it if it is not None\n\n# Sell the boat.\n~~~\n```",
        "```\nmake install\n\n# Sell the boat.\n```",
        "~~~ruby\nputs it\n~~~",
        "~~~\nprint(total)\nx = 1\n~~~",
        "    total = sum(items)\n    print(total)",
        "\t$ pip install --upgrade spacy",
        "```python\nprint(total)",
    ],
)
def test_mask_code_blocks_removes_code(code):
    text = f"She left.\n\n{code}\n\nHe stayed."
    masked_text = mask_code_blocks(text)
    assert (masked_text.split(), len(masked_text)) == ("She left. He stayed.".split(), len(text))
