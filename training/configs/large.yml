# In place of base.yml, for a machine with a GPU.
encoder: FacebookAI/roberta-large
shape: {row: 256, lstm: 256, boundary: 128}
encoder_rate: 7.0e-5
head_rate: 1.0e-3
layer_decay: 0.95
dropout: 0.15
encoder_dropout: 0.1
averaged: 0.3
glosses: true
batch_subwords: 5000
sources:
  - {path: ewt-train.conll, passes: 14}
  - {path: masc-train.conll, passes: 10.5, labels: verbs}
  - {path: examples.conll, passes: 3.5, labels: examples}
  - {path: craft-train.conll, passes: 0.525, labels: trees}
  - {path: happened-train.jsonl, passes: 2.625, labels: happened}
  - {path: veridicality.jsonl, passes: 2.625, labels: happened}
