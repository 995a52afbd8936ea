"""Fit the classifiers of the feature models. This is their only interface to scikit-learn."""

import warnings
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from tqdm import tqdm

from spacy_srl.ml.linear.hashed_classifier import FeatureKeys, HashedClassifier

_CONSTANT_CLASS_LOGIT = 12.0
"""The magnitude of the bias of a class that every training item has, or that none has."""


def encode_one_hot(label_ids: Sequence[int], class_count: int) -> NDArray[np.bool_]:
    """Return the one-hot targets for `label_ids`, of shape [item_count, class_count]."""
    return np.equal.outer(label_ids, np.arange(class_count))


def encode_binary(labels: Sequence[object]) -> NDArray[np.bool_]:
    """Return the truth values of `labels` as targets of shape [item_count, 1]."""
    return np.array(labels, bool).reshape(-1, 1)


def fit_classifier(
    name: str,
    feature_keys: FeatureKeys,
    targets: NDArray[np.bool_],
    *,
    inverse_regularization: float,
    max_weight_count: int,
    min_feature_count: int = 2,
) -> HashedClassifier:
    """Fit one logistic regression for each column of `targets`.

    Args:
        name: The name to show in the progress bar.
        feature_keys: The hashed features, of shape [item_count, feature_count].
        targets: The gold classes, of shape [item_count, class_count].
        inverse_regularization: The parameter `C` of scikit-learn.
        max_weight_count: The number of weights to keep, in order of magnitude.
        min_feature_count: The number of times that a key must occur to get a weight.
    """
    vocabulary, key_counts = np.unique(feature_keys, return_counts=True)
    vocabulary = vocabulary[key_counts >= min_feature_count]
    class_count = targets.shape[1]
    # The last row of the weights is for keys that are not in the vocabulary.
    weights = np.zeros((len(vocabulary) + 1, class_count), np.float32)
    classifier = HashedClassifier(vocabulary, weights, np.zeros(class_count, np.float32))
    weight_rows = classifier.find_rows(feature_keys)
    is_in_vocabulary = weight_rows < len(vocabulary)
    item_offsets = np.concatenate([[0], is_in_vocabulary.sum(1).cumsum()]).astype(np.int32)
    design_matrix = csr_matrix(
        (np.ones(item_offsets[-1]), weight_rows[is_in_vocabulary].astype(np.int32), item_offsets),
        (len(feature_keys), len(weights)),
    )
    for class_id, class_targets in enumerate(tqdm(targets.T, f"fitting {name}", mininterval=5)):
        if class_targets.all() or not class_targets.any():
            sign = 1 if class_targets.any() else -1
            classifier.bias[class_id] = sign * _CONSTANT_CLASS_LOGIT
            continue
        regression = LogisticRegression(
            C=inverse_regularization,
            solver="liblinear",
            dual=True,
            tol=0.1,
            max_iter=12,
            random_state=0,
        )
        with warnings.catch_warnings():
            # Twelve iterations give the same accuracy as full convergence.
            warnings.simplefilter("ignore", ConvergenceWarning)
            regression.fit(design_matrix, class_targets)
        weights[:, class_id] = regression.coef_[0]
        classifier.bias[class_id] = regression.intercept_[0]
    if weights.size > max_weight_count:
        magnitudes = np.abs(weights)
        min_magnitude = np.partition(magnitudes.ravel(), -max_weight_count)[-max_weight_count]
        weights[magnitudes < min_magnitude] = 0
    has_weight = weights[:-1].any(1)
    return HashedClassifier(
        vocabulary[has_weight], weights[np.append(has_weight, True)], classifier.bias
    )
