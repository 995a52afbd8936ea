# The bundled coreference model, which is distilled from the teacher.
network: {encoder: sentence-transformers/all-MiniLM-L12-v2, hidden_width: 384, pair_width: 192, window_subwords: 384, dropout: 0.05, encoder_dropout: 0.0}
steps: 8000
batch_words: 1300
encoder_learning_rate: 2.2e-4
head_learning_rate: 8.0e-4
kept_heads: 0.6
kept_units: 0.55
pruning_steps: 1500
paragraph_words: {wikipedia: 300000, government: 120000, web: 80000, fiction: 50000, chat: 40000, economy: 30000}
