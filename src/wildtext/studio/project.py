"""A folder that is being annotated.

The database holds stored pixels, as every label file does. All the rest of the studio works on the upright picture,
and this is where the two meet.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace

from wildtext.files.photos import Frame
from wildtext.files.source import Source
from wildtext.formats.studio import Shape, decode_shapes
from wildtext.studio.media import Media
from wildtext.studio.presence import Presence
from wildtext.studio.store import Entry, Store, as_json


def pairs(xy: Any, decimals: int = 2) -> list[tuple[float, float]]:
    """An array as a shape's points."""
    return [(x, y) for x, y in np.round(xy, decimals).tolist()]


def _turned(shapes: list[Shape], frame: Frame, to_view: bool) -> list[Shape]:
    if not frame.is_turned:
        return shapes
    turn = frame.to_view if to_view else frame.to_stored
    return [replace(shape, points=pairs(turn(np.array(shape.points)), 8)) for shape in shapes]


class Project:
    def __init__(self, source: Source, store: Store) -> None:
        self.source, self.folder, self.store = source, Path(source.path), store
        self.media, self.presence = Media(source, store), Presence()
        self.name = self.folder.resolve().name.encode(errors="replace").decode()

    def close(self) -> None:
        self.media.close()

    @property
    def policy(self) -> str:
        return self.store.setting("policy") or "none"

    def upright(self, entry: Entry, stored: str | None) -> list[Shape]:
        return _turned(decode_shapes(stored), self.media.frame(entry), to_view=True) if stored else []

    def stored(self, entry: Entry, shapes: list[Shape]) -> str:
        return as_json(_turned(shapes, self.media.frame(entry), to_view=False))

    def shapes(self, entry: Entry) -> list[Shape]:
        return self.upright(entry, self.store.value("SELECT shapes FROM sheets WHERE image = ?", entry.id))

    def put(self, entry: Entry, shapes: Iterable[Shape], **columns: object) -> None:
        ordered = sorted(shapes, key=lambda shape: shape.order)
        self.store.run("REPLACE INTO sheets VALUES (?, ?)", entry.id, self.stored(entry, ordered))
        self.store.update(entry.id, words=sum(shape.kind == "word" for shape in ordered), **columns)

    def sheet(self, image: int) -> dict[str, Any]:
        """All that the page shows of one image."""
        store = self.store
        with store.unchanging():
            entry = store.entry(image)
            frame = self.media.frame(entry)
            if frame.size[0] and frame.size != (entry.width, entry.height):
                store.run("UPDATE images SET width = ?, height = ? WHERE id = ?", *frame.size, image)
            # Second annotations are leafed through apart, so that their annotator does not come upon the first.
            kin = f"FROM images WHERE original IS {'NOT NULL' if entry.original else 'NULL'}"
            notes = store.run("SELECT id, shape, person, text, conflict FROM notes WHERE image = ? AND open", image)
            shown = ("id", "sequence", "frame", "state", "annotator", "confirmer", "assignee", "revision")
            return {key: getattr(entry, key) for key in shown} | {
                "name": entry.full_name,
                "size": frame.view_size,
                "second": entry.original is not None,
                "number": store.value(f"SELECT count(*) {kin} AND place <= ?", entry.place),
                "previous": store.value(f"SELECT id {kin} AND place < ? ORDER BY place DESC LIMIT 1", entry.place),
                "next": store.value(f"SELECT id {kin} AND place > ? ORDER BY place LIMIT 1", entry.place),
                "shapes": self.shapes(entry),
                "notes": [dict(zip(("id", "shape", "person", "text", "conflict"), row, strict=True)) for row in notes],
            }
