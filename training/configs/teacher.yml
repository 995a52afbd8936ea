# A teacher that two cores can train. It starts with the heads of the small model that
# it will teach, and keeps near that model's word vectors.
encoder: FacebookAI/roberta-base
architecture: {identifier_width: 160, lstm_width: 128}
encoder_learning_rate: 1.4e-4
head_learning_rate: 5.0e-4
layer_decay: 0.92
frozen_layer_count: 2
encoder_dropout: 0.05
teacher_weight: 0.15
vector_loss_weight: 1
factuality_loss_weight: 4
weight_averaging_fraction: 0.25
batch_subwords: 1300
sources:
  - {path: ewt-train.conll, epochs: 7, judged: happened-train.jsonl}
  - {path: masc-train.conll, epochs: 5, labels: verbs}
  - {path: examples.conll, epochs: 1.6, labels: examples}
  - {path: veridicality.jsonl, epochs: 2, labels: happened}
