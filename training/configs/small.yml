# A model of the default model's size, trained only on the annotated corpora.
encoder: sentence-transformers/all-MiniLM-L12-v2
encoder_learning_rate: 2.8e-4
head_learning_rate: 1.5e-3
dropout: 0.12
kept_units: 0.5
batch_subwords: 640
sources:
  - {path: ewt-train.conll, epochs: 7}
  - {path: masc-train.conll, epochs: 5, labels: verbs}
  - {path: examples.conll, epochs: 1, labels: examples}
  - {path: happened-train.jsonl, epochs: 1, labels: happened}
  - {path: veridicality.jsonl, epochs: 1, labels: happened}
