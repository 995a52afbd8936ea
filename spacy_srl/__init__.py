"""Semantic role labelling for spaCy: `nlp.add_pipe("srl")` puts PropBank frames on `Doc._.srl`."""

import lazy_loader

from spacy_srl.pipeline import extensions, factories, legacy_pickles  # noqa: F401

__version__ = "0.2.0"

# Every `spacy.blank` imports this package, so the names in __init__.pyi are imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

extensions.register_extensions()
legacy_pickles.register_legacy_modules()
