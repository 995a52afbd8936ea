"""The `spacy-srl` command-line interface. Each command function has the name of its command."""
