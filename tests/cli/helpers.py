"""Constants and JSON Lines helpers that the CLI tests share."""

import json
import sys
from pathlib import Path

LABEL_COMMAND = [sys.executable, "-m", "spacy_srl", "label"]
SHORT_TEXT = "She left."


def parse_jsonl(text):
    return [json.loads(line) for line in text.split("\n") if line]


def write_records(file_name, ids, text=SHORT_TEXT):
    """Write a JSON Lines file with one record for each of `ids`, all with the same `text`."""
    lines = (json.dumps({"id": record_id, "text": text}) for record_id in ids)
    Path(file_name).write_text("\n".join(lines))


def write_content(file_name, content):
    """Write `content` without newline translation, encoding a string as UTF-8."""
    Path(file_name).write_bytes(content if isinstance(content, bytes) else content.encode())
