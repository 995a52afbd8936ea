# Trains a small model further on the teacher's pseudo-labels.
architecture: {use_case_embeddings: true}
encoder_learning_rate: 2.0e-4
embedding_learning_rate: 1.5e-4
head_learning_rate: 5.0e-4
dropout: 0.05
vector_loss_weight: 2
factuality_loss_weight: 4
correction_sample_count: 2500
focused: 0.4
weight_averaging_fraction: 0.2
batch_subwords: 2600
unlabeled_epochs: 3
words_per_file: 140000
mining_words_per_file: 8000000
sources:
  - {path: ewt-train.conll, epochs: 8, judged: happened-train.jsonl}
  - {path: masc-train.conll, epochs: 6, labels: verbs}
  - {path: examples.conll, epochs: 2.5, labels: examples}
  - {path: craft-train.conll, epochs: 0.25, labels: trees}
  - {path: veridicality.jsonl, epochs: 3, labels: happened}
