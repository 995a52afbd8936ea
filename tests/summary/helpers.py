"""Builders and accessors that the summary's tests share."""

from spacy_srl.summary.aggregation import aggregate_records
from spacy_srl.summary.aliases import Aliases
from spacy_srl.summary.extraction import ExtractedRecord, RecordExtractor
from spacy_srl.summary.participants import build_key
from spacy_srl.summary.result import Summary


def get_triple_counts(summary):
    return {(row["subject"], row["lemma"], row["object"]): row["count"] for row in summary.triples}


def get_subject_counts(summary):
    return {row["actor"]: row["subject_count"] for row in summary.actors if row["subject_count"]}


def build_actor(name, kind="name"):
    key = build_key(name, is_proper=kind not in ("role", "thing"))
    return {
        "key": key,
        "name": name,
        "text": name,
        "kind": kind,
        "has_determiner": False,
        "is_alias": False,
    }


def build_record(*subjects, object_name="mill", group=None, text="It bought it.", location="a:1"):
    """Return a document in which each of `subjects`, a name or a participant, buys something."""
    events = [
        {
            "category": "fact",
            "subject": build_actor(subject) if isinstance(subject, str) else subject,
            "lemma": "buy",
            "object": build_actor(object_name, "thing"),
            "score": 0.9,
            "highlights": [0, 0, 2, 1, 3, 9, 2, 10, 12],
        }
        for subject in subjects
    ]
    sentence = {"text": text, "location": location, "events": events}
    return ExtractedRecord(None, group, set(), [sentence], [])


def summarize_records(records, group_by=None):
    """Return the summary of the results of `build_record`, without running a model."""
    extractor = RecordExtractor(group_by, Aliases({}))
    records = (record._replace(columns=extractor.columns) for record in records)
    corpus = aggregate_records(records, extractor, joins_paragraphs=True, show_progress=False)
    return Summary(corpus)
