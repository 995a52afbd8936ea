"""Time each startup step in a fresh process, and print the durations in seconds as JSON."""

import json
import time

start_time = time.perf_counter()
import spacy  # noqa: E402

import_time = time.perf_counter()
# This import is the cost that the entry points add to the first `spacy.blank`.
import spacy_srl.pipeline.factories  # noqa: E402, F401

registration_time = time.perf_counter()
nlp = spacy.blank("en")
creation_time = time.perf_counter()
nlp.add_pipe("srl")
frames = nlp("The bank lent the farmer some money on Monday.")._.srl
first_result_time = time.perf_counter()

durations = {
    "import spacy": import_time - start_time,
    "entry points": registration_time - import_time,
    "spacy.blank": creation_time - registration_time,
    "first result": first_result_time - creation_time,
}
print(json.dumps(durations))
