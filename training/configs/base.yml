# A large model that two cores can train.
encoder: FacebookAI/roberta-base
encoder_learning_rate: 1.2e-4
layer_decay: 0.92
frozen_layer_count: 2
glosses: true
batch_subwords: 800
sources:
  - {path: ewt-train.conll, epochs: 4}
  - {path: masc-train.conll, epochs: 3, labels: verbs}
  - {path: examples.conll, epochs: 1, labels: examples}
  - {path: happened-train.jsonl, epochs: 1, labels: happened}
  - {path: veridicality.jsonl, epochs: 1, labels: happened}
