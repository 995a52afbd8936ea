# Adaptation to unannotated text. One epoch over EWT prevents forgetting.
encoder_learning_rate: 8.0e-5
head_learning_rate: 2.0e-4
# The teacher may differ from the one whose word vectors the base model was distilled from.
vector_loss_weight: 0
unlabeled_epochs: 2
words_per_file: 2000000
sources:
  - {path: ewt-train.conll, epochs: 1}
