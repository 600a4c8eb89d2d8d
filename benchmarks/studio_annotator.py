"""A scripted annotator in Chromium, which knows the truth and counts its clicks and keys. See docs/studio.md."""

import shutil
from contextlib import contextmanager
from os.path import commonprefix

import numpy as np
import shapely
from playwright.sync_api import sync_playwright

GOOD_ENOUGH = 0.7  # IoU
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
        browser = playwright.chromium.launch(executable_path=path, args=QUIET)
        yield browser.new_page(viewport={"width": 1366, "height": 768})


def iou(one, other):
    one, other = (shapely.make_valid(shapely.Polygon(points)) for points in (one, other))
    return one.intersection(other).area / (one.union(other).area or 1)


def pairs(shapes, words):
    """For each shape, the place of the word that it outlines well enough. The best overlaps come first."""
    found = sorted(
        ((iou(s["points"], w.points), s["id"], at) for s in shapes for at, w in enumerate(words)), reverse=True
    )
    partners = {}
    for overlap, key, at in found:
        if overlap >= GOOD_ENOUGH and key not in partners and at not in partners.values():
            partners[key] = at
    return partners


def text_of(word):
    return "#" if word.ignore else word.text


def says(shape, word):
    return shape["ignore"] if word.ignore else not shape["ignore"] and shape["text"] == word.text


class Annotator:
    """Shift and Alt are not counted, nor is the wheel, which it never needs."""

    def __init__(self, page, link):
        self.page, self.actions, self.reads = page, 0, False
        self._input = page.context.new_cdp_session(page)
        page.goto(link)
        page.wait_for_selector("[data-image]")
        page.evaluate(
            "async () => { Object.assign(window, await import('./core/state.js'), await import('./core/shapes.js')); }"
        )

    def look(self, expression):
        return self.page.evaluate(expression)

    def wait(self, condition):
        self.page.evaluate(f"async () => {{ while (!({condition})) await new Promise((go) => setTimeout(go, 3)); }}")

    def press(self, key):
        self.actions += 1
        self.page.keyboard.press(key)

    def click(self, x, y, modifiers=0):
        self.actions += 1
        for kind in ("mousePressed", "mouseReleased"):
            event = {"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1, "modifiers": modifiers}
            self._input.send("Input.dispatchMouseEvent", event)

    def select(self, shape):
        """A word or a suggestion, in the list. Not by its place on the screen, which shifts as findings arrive."""
        self.actions += 1
        place = f"[...visible(), ...pending()].findIndex((each) => each.id === {shape['id']!r})"
        self.look(f"document.querySelectorAll('.words li')[{place}].click()")

    def type(self, text):
        """Over what is there. A Japanese character counts as one key, though it takes more."""
        self.actions += len(text)
        self.page.keyboard.type(text)

    def outline(self, word):
        """The truth's own vertices, with the tool that takes the fewest clicks."""
        tool = "quad" if len(word.points) == 4 else "polygon"
        if self.look("state.tool") != tool:
            self.press(tool[0])
        while True:
            view, size = self.look("[state.view, state.viewport]")
            spots = np.asarray(word.points) * view["scale"] + (view["x"], view["y"])
            if ((spots > 0) & (spots < size)).all():
                break
            self.press("-")
        corner = self.look("(({ x, y }) => [x, y])(document.querySelector('.canvas').getBoundingClientRect())")
        for x, y in (spots + corner).tolist():
            self.click(x, y, modifiers=1)  # with Alt, so that a small polygon does not close early
        if tool == "polygon":
            self.press("Enter")

    def draw(self, word):
        if self.reads:
            with self.page.expect_response("**/read") as answer:
                self.outline(word)
            if answer.value.json():
                self.wait("document.querySelector('.typing input').value")
        else:
            self.outline(word)
        self.word_it(word)

    def word_it(self, word):
        """In the open text field, whose text is selected: type over it, or mend it from one end if that is shorter."""
        given, wanted = self.look("document.querySelector('.typing input').value"), text_of(word)
        start, end = len(commonprefix([given, wanted])), len(commonprefix([given[::-1], wanted[::-1]]))  # noqa: RUF071
        ways = [
            ([], wanted if given != wanted else ""),
            (["End", *["Backspace"] * (len(given) - start)], wanted[start:]),
            (["Home", *["Delete"] * (len(given) - end)], wanted[: len(wanted) - end]),
        ]
        keys, text = min(ways, key=lambda way: len(way[0]) + len(way[1]))
        for key in keys:
            self.press(key)
        self.type(text)
        self.press("Enter")

    def finish(self):
        """Done, and on to the next image. The truth has its faults, over which the studio asks again."""
        image = self.look("state.sheet.id")
        for _ in range(2):
            self.look("void (window.earlier = state.messages)")
            self.press("Control+Enter")
            is_answered = "state.messages.some((each) => !each.stays && !earlier.includes(each))"
            self.wait(f"!state.loading && ({is_answered} || state.sheet.id !== {image})")
            if self.look(f"state.sheet.id !== {image} || state.sheet.state !== 'new'"):
                return


def check(annotated, truth):
    """Every word of the truth is there, well outlined and rightly read, and nothing else is."""
    for name, words in truth.items():
        shapes = [{"id": at, **word._asdict()} for at, word in enumerate(annotated[name])]
        partners = pairs(shapes, words)
        assert len(shapes) == len(words) == len(partners), f"{name}: {len(partners)} of {len(words)}, in {len(shapes)}"
        assert all(says(shapes[key], words[at]) for key, at in partners.items()), name
