"""Patches of faces, and whole photographs, from the files that scikit-image installs."""

from typing import Any

import numpy as np

from kernel_course._extras import needs_extra
from kernel_course._types import Array
from kernel_course.data.dataset import Dataset

# scikit-image downloads some of its other pictures on demand. These are all in its wheel.
PHOTOGRAPHS = {
    "astronaut": "astronaut",
    "brick": "brick",
    "camera": "camera",
    "cat": "chelsea",
    "coffee": "coffee",
    "grass": "grass",
    "gravel": "gravel",
    "motorcycle": "stereo_motorcycle",
    "rocket": "rocket",
    "tissue": "immunohistochemistry",
}


def load_faces() -> Dataset:
    """100 faces (y = +1) and then 100 patches of background (y = −1), as 25 × 25 grey levels.

    ``X.reshape(-1, 25, 25)`` gives the pictures, with levels in [0, 1]. scikit-image cut them from
    Labeled Faces in the Wild (Huang, Ramesh, Berg and Learned-Miller, 2007), a collection of news
    photographs made for research. It states no licence for them; the rights in the photographs
    stay with their owners. We flatten the patches and add the labels.

    The backgrounds are much smoother than the faces, and a few hold part of a face. No names are
    given, so one person may appear twice.
    """
    patches = np.array(_scikit_image().data.lfw_subset(), dtype=np.float64)
    features = tuple(f"pixel_{row}_{column}" for row, column in np.ndindex(patches.shape[1:]))
    return Dataset(patches.reshape(len(patches), -1), np.repeat([1, -1], 100), features)


def load_photograph(name: str) -> Array:
    """One of ten photographs, as a matrix of grey levels in [0, 1].

    All are carried by scikit-image (van der Walt et al., 2014). We turn colour into grey. Only the
    first two hold a human face.

    - ``"astronaut"``: Eileen Collins, by NASA (public domain).
    - ``"camera"``: a man in profile, by Lav Varshney (CC0).
    - ``"brick"`` and ``"gravel"``: from CC0Textures (CC0).
    - ``"cat"``: by Stéfan van der Walt (CC0).
    - ``"coffee"``: by Rachel Michetti (CC0).
    - ``"grass"``: by linolafett (CC0).
    - ``"motorcycle"``: the left view of a pair in the Middlebury 2014 stereo benchmark, by Nesic,
      Westling, Wang, Kitajima, Krathwohl and Scharstein. scikit-image states no licence for it.
    - ``"rocket"``: by SpaceX (public domain).
    - ``"tissue"``: stained glands, from the Center for Microscopy and Molecular Imaging (no known
      copyright restrictions).
    """
    if not isinstance(name, str) or name not in PHOTOGRAPHS:
        raise ValueError(f"There is no photograph {name!r:.60}. Choose from {list(PHOTOGRAPHS)}.")
    skimage = _scikit_image()
    picture = getattr(skimage.data, PHOTOGRAPHS[name])()
    if isinstance(picture, tuple):  # a stereo pair, and its disparities
        picture = picture[0]
    return skimage.color.rgb2gray(picture) if picture.ndim == 3 else picture / 255


def _scikit_image() -> Any:
    with needs_extra("book"):
        import skimage.color
        import skimage.data
    return skimage
