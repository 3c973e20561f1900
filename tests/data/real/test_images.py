import socket
import sys
from importlib.metadata import files

import numpy as np
import pytest
import skimage.data

from kernel_course.data import load_faces, load_photograph
from kernel_course.data.real.images import PHOTOGRAPHS

FILES_AND_SHAPES = {
    "astronaut": ("astronaut.png", (512, 512)),
    "brick": ("brick.png", (512, 512)),
    "camera": ("camera.png", (512, 512)),
    "cat": ("chelsea.png", (300, 451)),
    "coffee": ("coffee.png", (400, 600)),
    "grass": ("grass.png", (512, 512)),
    "gravel": ("gravel.png", (512, 512)),
    "motorcycle": ("motorcycle_left.png", (500, 741)),
    "rocket": ("rocket.jpg", (427, 640)),
    "tissue": ("ihc.png", (512, 512)),
}


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("A loader went online."))


def test_faces_come_first_and_keep_their_pixels():
    faces = load_faces()
    assert faces.X.shape == (200, 625) == (len(faces.y), len(faces.features))
    assert faces.y.tolist() == [1] * 100 + [-1] * 100
    assert (faces.X.min(), faces.X.max()) == (0, 1)
    column = faces.features.index("pixel_3_17")
    assert np.array_equal(faces.X[:, column], skimage.data.lfw_subset()[:, 3, 17])


@pytest.mark.parametrize("name", PHOTOGRAPHS)
def test_a_photograph_is_grey_and_comes_from_the_wheel(name):
    file, shape = FILES_AND_SHAPES[name]
    assert f"skimage/data/{file}" in {path.as_posix() for path in files("scikit-image")}
    picture = load_photograph(name)
    assert picture.shape == shape and picture.dtype == np.float64
    assert 0 <= picture.min() < 0.5 < picture.max() <= 1


def test_grey_is_luminance():
    expected = skimage.data.coffee() @ [0.2126, 0.7152, 0.0722] / 255  # ITU-R BT.709
    assert np.allclose(load_photograph("coffee"), expected, atol=1e-3)


@pytest.mark.parametrize("name", ["eagle", None, ["cat"]])
def test_an_unknown_name_lists_the_choices(name):
    with pytest.raises(ValueError, match=r"no photograph.*astronaut"):
        load_photograph(name)


@pytest.mark.parametrize("load", [load_faces, lambda: load_photograph("cat")])
def test_a_missing_extra_gives_the_command(load, monkeypatch):
    monkeypatch.setitem(sys.modules, "skimage.color", None)
    with pytest.raises(ImportError, match=r'pip install "\.\[book\]"'):
        load()
