"""What the photos tell about results that lie in the wrong place."""

from collections.abc import Iterator

import numpy as np

from wildtext.api.photos import open_photos, turned
from wildtext.api.read import read
from wildtext.data.dataset import Dataset
from wildtext.errors import InputError, examples
from wildtext.files.source import StrPath
from wildtext.pairing.axes import fits_better
from wildtext.pairing.fit import measure_fit
from wildtext.scoring.matching import ratios
from wildtext.scoring.result import Result

_MOST_PHOTOS = 300  # whose headers are read


def turned_results(result: Result, images: StrPath) -> list[str]:
    """A warning, if an engine saw photos as their EXIF tags turn them and its outlines were not turned back."""
    if names := list(_on_the_view(result, images)):
        return [
            f"on {examples(names, len(names))} the detections fit the photo as its EXIF tag turns it, but the truth "
            "is for the unturned photo. Run the engine on that: in OpenCV, read it with IMREAD_IGNORE_ORIENTATION."
        ]
    return []


def _on_the_view(result: Result, images: StrPath) -> Iterator[str]:
    poor = (ratios(result.image_totals)[:, 2] < 0.5) & (result.truth.sizes > 0) & (result.predictions.sizes > 0)
    poor &= [image.sequence is None for image in result.truth.images]
    places, only = np.flatnonzero(poor)[:_MOST_PHOTOS], np.zeros(1, np.int64)
    with open_photos(images) as photos:
        for place, name in zip(places.tolist(), photos.of(result.truth.take(places)), strict=True):
            try:
                (frame,) = photos.frames([name])
            except InputError:  # the score needs no photo
                continue
            if frame and frame.is_turned:
                truth, pred = (side.part(slice(place, place + 1)) for side in (result.truth, result.predictions))
                on_view = measure_fit(turned(truth, [frame], to_view=True), pred, only)
                if fits_better(on_view, measure_fit(truth, pred, only)):
                    yield str(name)


def swapped_axes(dataset: Dataset, images: StrPath) -> list[str]:
    """A warning, if far fewer outlines would reach outside their photos with y first."""
    sample = read(dataset, images=images, has_photo=True, sample=_MOST_PHOTOS)
    sizes = np.array([(image.width or np.inf, image.height or np.inf) for image in sample.images])[sample.word_images]
    ends = sample.words.polygons.bounds[:, 2:]
    as_read, swapped = (int((each > 1.05 * sizes).any(axis=1).sum()) for each in (ends, ends[:, ::-1]))
    if as_read < 3 + 4 * swapped:
        return []
    return [
        f"{as_read:,} of {len(ends):,} outlines tried reach outside their photos, and with y first {swapped:,} would. "
        "For Total-Text's y,x results, give --from totaltext-yx."
    ]
