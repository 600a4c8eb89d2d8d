"""Corners put in order round an outline, and outlines between two others."""

import numpy as np

from wildtext.geometry.arrays import Bools, Floats, offsets_of
from wildtext.geometry.polygons import Polygons


def untangled(polygons: Polygons, crossing: Bools) -> tuple[Polygons, Bools]:
    """Four corners that cross, as when clicked in Z order, have just one way round. Also gives which were changed."""
    chosen = crossing & (polygons.sizes == 4)
    index = polygons.offsets[:-1][chosen, None] + np.arange(4)
    corners = polygons.xy[index]
    angles = np.angle((corners - corners.mean(axis=1, keepdims=True)) @ [1, 1j])
    corners = np.take_along_axis(
        corners, ((angles - angles[:, :1]) % (2 * np.pi)).argsort(axis=1, kind="stable")[..., None], 1
    )
    sound = ~Polygons.from_array(corners).tangled
    xy = polygons.xy.copy()
    xy[index[sound]] = corners[sound]
    chosen[chosen] = sound
    return Polygons(xy, polygons.offsets), chosen


def hulls(quads: Floats) -> Polygons:
    """The convex hull of each row of four corners."""
    dx, dy = (np.roll(quads, -1, axis=1) - quads).T
    turns = dx * np.roll(dy, -1, axis=0) - dy * np.roll(dx, -1, axis=0)
    written = Polygons.from_array(quads)
    bent = np.flatnonzero(~((turns > 0).all(axis=0) | (turns < 0).all(axis=0) | written.flat))
    if not len(bent):
        return written
    import shapely

    made = shapely.convex_hull(shapely.multipoints(quads[bent]))
    sizes = np.asarray(shapely.get_num_coordinates(made), np.int64)
    # A ring ends on its first corner again, which a triangle keeps as its fourth.
    quads = quads.copy()
    quads[bent] = Polygons(shapely.get_coordinates(made), offsets_of(sizes)).first_four()
    return Polygons.from_array(quads)


def between(first: Floats, last: Floats, shares: Floats) -> Floats:
    """An outline for each of `shares` of the way from `first` to `last`, which may be wound the other way round.

    >>> square = np.array([[0.0, 0], [2, 0], [2, 2], [0, 2]])
    >>> between(square, square[[0, 3, 2, 1]] + 2, np.array([0.5])).tolist()
    [[[1.0, 1.0], [3.0, 1.0], [3.0, 3.0], [1.0, 3.0]]]
    """
    both = Polygons.from_rings([first, last])
    first, last = both.reversed(np.array([False, both.signed_areas.prod() < 0]))
    if len(first) != len(last):  # each gets a vertex wherever either has one
        stations = np.union1d(_way_round(first)[:-1], _way_round(last)[:-1])
        first, last = (
            np.column_stack([np.interp(stations, _way_round(ring), np.r_[axis, axis[0]]) for axis in ring.T])
            for ring in (first, last)
        )
    rings: Floats = first + shares[:, None, None] * (last - first)
    return rings


def _way_round(ring: Floats) -> Floats:
    """The share of the outline's length at each vertex, and 1 for the way back to the first."""
    way = np.r_[0, np.hypot(*(np.roll(ring, -1, axis=0) - ring).T).cumsum()]
    shares: Floats = way / (way[-1] or 1)
    return shares
