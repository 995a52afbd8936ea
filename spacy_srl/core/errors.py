"""The exceptions that users can act on."""


class SrlError(ValueError):
    """The input, the configuration or a model is invalid. The message states the cause."""


class ModelError(SrlError):
    """A model is missing, corrupt or in a format that this version cannot read."""


class FormatError(SrlError):
    """A file, record or tree is malformed."""


def describe_extra(extra: str) -> str:
    """Return the end of an error message, which names `extra` and the command that installs it."""
    return f'the {extra} extra. In a clone of spacy-srl, run: pip install ".[{extra}]"'
