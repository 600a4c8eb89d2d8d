"""Progress, effort and agreement: what the study of Total-Text's tool measured."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from wildtext.data.words import DONT_CARE
from wildtext.formats.studio import DONE, UNFINISHED, Shape
from wildtext.studio.outlines import overlapping
from wildtext.studio.project import Project
from wildtext.studio.store import Store

_MATCH = 0.5  # IoU
_MOST_LISTED = 200


def counts(store: Store) -> dict[str, int]:
    states = dict(store.run("SELECT state, count(*) FROM images WHERE original IS NULL GROUP BY state"))
    return {state: states.get(state, 0) for state in UNFINISHED + DONE}


def progress(project: Project, people: Sequence[str]) -> dict[str, Any]:
    store = project.store
    roles = {
        role: dict(store.run(f"SELECT {role}, count(*) FROM images WHERE {role} NOT NULL GROUP BY {role}"))
        for role in ("annotator", "confirmer", "assignee")
    }
    efforts = store.run("SELECT person, mode, words, actions, seconds FROM efforts ORDER BY person, mode")
    names = dict.fromkeys([*people, *(person for each in roles.values() for person in each)])
    return {
        "states": counts(store),
        "words": store.value("SELECT coalesce(sum(words), 0) FROM images WHERE original IS NULL"),
        "people": [{"person": name} | {role: roles[role].get(name, 0) for role in roles} for name in names],
        "efforts": [dict(zip(("person", "mode", "words", "actions", "seconds"), row, strict=True)) for row in efforts],
        "agreement": agreement(project),
    }


class Pair(NamedTuple):
    """A word of either annotation, and its match in the other if it has one."""

    first: Shape | None
    second: Shape | None
    iou: float = 0

    @property
    def texts(self) -> list[str | None]:
        return [(DONT_CARE if each.ignore else each.text or "") if each else None for each in (self.first, self.second)]

    @property
    def agrees(self) -> bool:
        return self.texts[0] == self.texts[1]


def paired(first: Sequence[Shape], second: Sequence[Shape]) -> Iterator[Pair]:
    """The best overlap first, so that neither annotation is favoured."""
    left, right = dict(enumerate(first)), dict(enumerate(second))
    if first and second:
        found = overlapping(first, second)
        ious = found.measure(lambda each: each.iou(), _MATCH)
        for iou, (one, other) in sorted(zip(ious.tolist(), found.links().tolist(), strict=True), reverse=True):
            if iou >= _MATCH and one in left and other in right:
                yield Pair(left.pop(one), right.pop(other), iou)
    yield from (Pair(shape, None) for shape in left.values())
    yield from (Pair(None, shape) for shape in right.values())


def agreement(project: Project) -> dict[str, Any]:
    """Over the images whose two annotations are both done."""
    seconds, pairs, differences, images = project.store.entries("WHERE original NOT NULL ORDER BY place"), [], [], 0
    for second in seconds:
        both = project.store.entry(second.original or 0), second
        if all(entry.is_done for entry in both):
            images += 1
            own = list(paired(*([each for each in project.shapes(entry) if each.kind == "word"] for entry in both)))
            pairs += own
            about = {"name": second.name, "images": [e.id for e in both], "people": [e.annotator for e in both]}
            differences += [
                about | {"texts": pair.texts, "shapes": [each and each.id for each in pair[:2]]}
                for pair in own
                if not pair.agrees
            ]
    matches = [pair for pair in pairs if pair.first and pair.second]
    return {
        "images": images,
        "waiting": len(seconds) - images,
        "matched": 2 * len(matches) / (len(pairs) + len(matches)) if pairs else None,
        "iou": fmean(pair.iou for pair in matches) if matches else None,
        "same_text": fmean(pair.agrees for pair in matches) if matches else None,
        "different": len(differences),
        "differences": differences[:_MOST_LISTED],
    }
