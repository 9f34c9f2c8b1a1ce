"""Features, classifiers and thresholds."""

from nbmetaal.learners.bag_of_words import BagOfWords
from nbmetaal.learners.base import Learner, Model, Training
from nbmetaal.learners.classifier import Classifier
from nbmetaal.learners.trainer import LearnerError, Trainer

__all__ = ["BagOfWords", "Classifier", "Learner", "LearnerError", "Model", "Trainer", "Training"]


def default_learner() -> Learner:
    return BagOfWords()
