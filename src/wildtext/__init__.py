"""Label text in photos and video, run engines on it, and score them exactly as the official scripts do.

>>> import wildtext
>>> wildtext.score([[0, 0, 100, 20], [0, 50, 100, 70]], [[2, 0, 100, 20]]).recall
0.5
"""

from importlib import import_module
from typing import TYPE_CHECKING

from wildtext.errors import InputError
from wildtext.version import __version__

if TYPE_CHECKING:
    from wildtext.analysis.explanation import explain
    from wildtext.api.accumulator import Accumulator
    from wildtext.api.bench import bench
    from wildtext.api.check import check
    from wildtext.api.compare import compare, thresholds
    from wildtext.api.convert import convert, list_formats
    from wildtext.api.demo import demo
    from wildtext.api.mask_scores import score_masks
    from wildtext.api.pictures import crops, masks
    from wildtext.api.read import read
    from wildtext.api.recognize import recognize
    from wildtext.api.score import score
    from wildtext.api.show import show
    from wildtext.api.spot import spot
    from wildtext.api.stats import stats
    from wildtext.api.synth import synth
    from wildtext.api.table import table
    from wildtext.api.video.blur import blur
    from wildtext.api.video.frames import frames
    from wildtext.api.video.panorama import panorama
    from wildtext.api.video.propagate import propagate
    from wildtext.api.video.track import track
    from wildtext.api.video.views import views
    from wildtext.api.write import write
    from wildtext.data.dataset import Dataset, Image
    from wildtext.data.words import Word, Words
    from wildtext.geometry.polygons import Polygons
    from wildtext.scoring.matching import Status
    from wildtext.scoring.result import Result, Results
    from wildtext.training.train import train

__all__ = [
    "Accumulator",
    "Dataset",
    "Image",
    "InputError",
    "Polygons",
    "Result",
    "Results",
    "Status",
    "Word",
    "Words",
    "__version__",
    "bench",
    "blur",
    "check",
    "compare",
    "convert",
    "crops",
    "demo",
    "explain",
    "frames",
    "list_formats",
    "masks",
    "panorama",
    "propagate",
    "read",
    "recognize",
    "score",
    "score_masks",
    "show",
    "spot",
    "stats",
    "synth",
    "table",
    "thresholds",
    "track",
    "train",
    "views",
    "write",
]

# Each name loads on first use, so that `wildtext --help` does not wait for NumPy.
_HOMES = {
    "Accumulator": "api.accumulator",
    "Dataset": "data.dataset",
    "Image": "data.dataset",
    "Polygons": "geometry.polygons",
    "Result": "scoring.result",
    "Results": "scoring.result",
    "Status": "scoring.matching",
    "Word": "data.words",
    "Words": "data.words",
    "bench": "api.bench",
    "blur": "api.video.blur",
    "check": "api.check",
    "compare": "api.compare",
    "convert": "api.convert",
    "crops": "api.pictures",
    "demo": "api.demo",
    "explain": "analysis.explanation",
    "frames": "api.video.frames",
    "list_formats": "api.convert",
    "masks": "api.pictures",
    "panorama": "api.video.panorama",
    "propagate": "api.video.propagate",
    "read": "api.read",
    "recognize": "api.recognize",
    "score": "api.score",
    "score_masks": "api.mask_scores",
    "show": "api.show",
    "spot": "api.spot",
    "stats": "api.stats",
    "synth": "api.synth",
    "table": "api.table",
    "thresholds": "api.compare",
    "track": "api.video.track",
    "train": "training.train",
    "views": "api.video.views",
    "write": "api.write",
}

if not TYPE_CHECKING:

    def __getattr__(name):
        if name == "studio":
            return import_module("wildtext.studio")
        if name not in _HOMES:
            raise AttributeError(f"module 'wildtext' has no attribute {name!r}")
        return getattr(import_module(f"wildtext.{_HOMES[name]}"), name)

    def __dir__():
        return __all__
