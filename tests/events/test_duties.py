"""Modals, conditions and alternatives. An asterisk marks the predicate under test."""

import pytest

from tests.events.helpers import get_marked_row


@pytest.mark.parametrize(
    ("marked_text", "modal", "negated"),
    [
        ("The Tenant is obliged to *repair the roof.", "have to", False),
        ("The Tenant is required by law to *repair the roof.", "have to", False),
        ("The Tenant has a duty to *report all accidents.", "have to", False),
        ("The Tenant is under no obligation to *repair the roof.", "have to", True),
        ("The Tenant shall not be obligated to *renew the lease.", "shall have to", True),
        ("The Tenant is required not to *disclose the code.", "be allowed to", True),
        ("The Tenant is entitled to *keep pets.", "be allowed to", False),
        (
            "The Tenant reserves the right, at its option, to *end the lease.",
            "be allowed to",
            False,
        ),
        ("The Tenant does not have the right to *sell the flat.", "be allowed to", True),
        ("The Tenant shall have no right to *withhold rent.", "shall be allowed to", True),
        ("The Tenant is forbidden to *feed the animals.", "be allowed to", True),
        ("The Tenant is barred from *keeping pets or selling food.", "be allowed to", True),
        ("The Tenant is not prohibited from *keeping pets.", "be allowed to", False),
        ("The Tenant will not (and will not permit any guest to) *copy the key.", "will", True),
        ("The Tenant shall not, nor shall it allow its guests to, *smoke indoors.", "shall", True),
        ("The Tenant shall not, and shall ensure that its staff do not, *copy it.", "shall", True),
        ("The Tenant may not smoke, nor may The Tenant *permit any guest to smoke.", "may", True),
        ("The Tenant shall, and shall cause its agents to, *keep the records.", "shall", False),
        (
            "The Tenant shall not and shall not permit any guest to: (a) copy the key; "
            "(b) *sell the key; or (c) remove any notice.",
            "shall",
            True,
        ),
    ],
)
def test_duty_has_party_modal_and_negation(nlp, marked_text, modal, negated):
    row = get_marked_row(nlp, marked_text)
    assert (row["subject"], row["modal"], row["negated"]) == ("The Tenant", modal, negated)
    assert row["parent"] is None


def test_purpose_after_required_is_not_duty(nlp):
    assert get_marked_row(nlp, "Energy is required to *heat the water.")["modal"] is None


@pytest.mark.parametrize(
    ("marked_text", "expected"),
    [
        ("The Buyer may not *return the goods unless they are faulty.", "unless they are faulty"),
        ("If any part fails, the Seller shall *replace it.", "If any part fails"),
        ("Should the Tenant default, the Owner may *end the lease.", "Should the Tenant default"),
        ("In the event of a breach, the Owner may *end the lease.", "In the event of a breach"),
        (
            "Subject to clause 4, she shall pay the price and shall *collect it.",
            "Subject to clause 4",
        ),
        (
            "She may *cancel it, provided that she pays the costs.",
            "provided that she pays the costs",
        ),
        ("Except as agreed, she shall not disclose the data or *use it.", "Except as agreed"),
        ("She shall not *use the data to train models without his consent.", "without his consent"),
        ("She shall not *assign or transfer the lease without his consent.", "without his consent"),
        ("The Tenant may *keep a pet only with his consent.", "only with his consent"),
        ("The Seller shall *refund the price upon request.", "upon request"),
        ("The Owner must *tell the Tenant if the rent changes.", "if the rent changes"),
        ("If the roof leaks, the Owner agrees to *repair it.", "If the roof leaks"),
        ("At the Buyer's request, the Seller shall *send a copy.", "At the Buyer's request"),
        ("She will *keep records with respect to this Agreement.", None),
        ("The Bank may *close the account without notice.", None),
        ("The Seller shall *deliver the goods even if it rains.", None),
        ("The Seller shall *pay the costs, if any, of the delivery.", None),
        ("She *asked if he had left.", None),
        ("She *left when the bell rang.", None),
    ],
)
def test_condition_is_text_of_limiting_phrase(nlp, marked_text, expected):
    assert get_marked_row(nlp, marked_text)["condition"] == expected


@pytest.mark.parametrize(
    ("marked_text", "expected"),
    [
        ("The Supplier shall either *repair the goods or refund the price.", True),
        ("The Supplier shall *repair, replace or collect the goods.", True),
        ("The Supplier shall: (a) *repair the goods; or (b) refund the price.", True),
        ("The Buyer has the right to: (a) *inspect the goods; or (b) cancel the order.", True),
        ("The Tenant *agrees to:\n(a) repair the roof; or\n(b) pay for the repair.", False),
        ("The Buyer shall *inspect and either accept or reject the goods.", False),
        ("The Buyer shall not *copy or sell the goods.", False),
        ("The Buyer shall *pay the fee or the deposit.", False),
    ],
)
def test_is_alternative_is_true_only_for_affirmative_disjunct(nlp, marked_text, expected):
    assert get_marked_row(nlp, marked_text)["is_alternative"] is expected


@pytest.mark.parametrize(
    ("marked_text", "expected"),
    [
        ("The Supplier shall *design, build and test the system.", "the system"),
        ("She *washed and dried the dishes.", "the dishes"),
        ("He *stopped and bought milk.", None),
        ("She will *smile and take the cup.", None),
    ],
)
def test_coordinated_verb_shares_object_only_if_it_needs_one(nlp, marked_text, expected):
    assert get_marked_row(nlp, marked_text)["object"] == expected
