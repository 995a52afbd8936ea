# One of the 2005 paper's three parsers, whose configs differ only in argument_marks.
encoder: sentence-transformers/all-MiniLM-L6-v2
encoder_learning_rate: 4.0e-4
head_learning_rate: 4.0e-3
dropout: 0
batch_subwords: 320
syntax_only: true
argument_marks: core
sources:
  - {path: ewt-train.conll, epochs: 1}
