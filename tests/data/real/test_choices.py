import numpy as np
from sklearn.linear_model import LogisticRegression

from kernel_course import data


def test_the_rail_survey():
    rail = data.load_rail_survey()
    assert repr(rail) == "Choices with 2929 questions, each of 2 offers with 4 features"
    assert rail.offers[0].tolist() == [[24, 150, 0, 1], [40, 150, 0, 1]] and rail.chosen[0] == 0
    assert np.array_equal(np.unique(rail.person), np.arange(235))


def test_every_feature_of_a_journey_is_disliked():
    rail = data.load_rail_survey()
    logit = LogisticRegression(fit_intercept=False, solver="newton-cholesky")
    logit.fit(rail.offers[:, 1] - rail.offers[:, 0], rail.chosen)
    assert (logit.coef_ < 0).all()


def test_the_car_survey():
    cars = data.load_car_survey()
    assert cars.offers.shape == (4654, 6, 19) == (len(cars.person), 6, len(cars.features))
    assert np.bincount(cars.chosen).tolist() == [887, 269, 1345, 349, 1499, 305]
    assert (cars.offers[:, :, 9:].sum(axis=2) == 2).all()  # one body and one fuel
    third = dict(zip(cars.features, cars.offers[0, 2], strict=True))
    assert (third["van"], third["electric"], third["range"]) == (1, 1, 400)
