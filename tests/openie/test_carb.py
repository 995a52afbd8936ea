"""The implementation of the CaRB metric."""

from training.evaluate import carb


def test_score_match_counts_shared_words_per_field():
    gold = carb.build_extraction("sold", ["The firm", "the old mill"])
    shorter_object = carb.build_extraction("sold", ["The firm", "the mill"])
    other_relation = carb.build_extraction("bought", ["The firm", "the old mill"])
    assert carb.score_match(gold, shorter_object) == (1, 5 / 6)
    assert carb.score_match(gold, other_relation) == (0, 0)


def test_select_best_point_returns_threshold_with_highest_f1():
    correct = carb.build_extraction("sold", ["A", "B"], 0.9)
    incorrect = carb.build_extraction("ran", ["A"], 0.1)
    curve = carb.compute_curve({"A sold B": [correct]}, {"A sold B": [correct, incorrect]})
    assert curve == {0.9: (1, 1), 0.1: (0.5, 1)}
    assert carb.select_best_point(curve).f1 == 1
