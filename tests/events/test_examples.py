"""The example that lists the duties in a contract."""

import runpy

from tests.helpers import ROOT


def test_license_example_lists_duties(nlp):
    find_duties = runpy.run_path(str(ROOT / "examples/licence_duties.py"))["find_duties"]
    assert {
        "The Licensee | may not | rent the Software",
        "the Licensee | may not | remove the copyright notice",
        "The Licensee | must | pay the fee within thirty days",
        "the Licensor | may | terminate it | If the Licensee breaches this Licence",
        "Either party | may not | disclose these terms",
        "The Licensee | need not | report its usage",
    } <= set(
        map(str, find_duties(nlp((ROOT / "examples/licence.txt").read_text(encoding="utf-8"))))
    )


def test_license_example_excludes_possibilities_and_definitions(nlp):
    find_duties = runpy.run_path(str(ROOT / "examples/licence_duties.py"))["find_duties"]
    doc = nlp(
        "Some features may not work. You may experience delays. This Agreement will expire in May. "
        '"Fees" shall mean the charges. Acme will pay the fees. Acme agrees not to sell the data. '
        "Acme shall return or destroy the files upon request."
    )
    assert list(map(str, find_duties(doc))) == [
        "Acme | must | pay the fees",
        "Acme | may not | sell the data",
        "Acme | must (or an alternative) | return the files | upon request",
        "Acme | must (or an alternative) | destroy the files | upon request",
    ]
