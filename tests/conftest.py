import pytest
import spacy
from hypothesis import HealthCheck, settings

import spacy_srl  # noqa: F401

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
pytest.register_assert_rewrite("tests.helpers")


@pytest.fixture(scope="session")
def nlp():
    nlp = spacy.blank("en")
    nlp.add_pipe("srl")
    return nlp
