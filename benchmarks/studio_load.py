"""Time the studio on a project of DOST's size, with eight people at work. docs/studio.md has the method."""

import http.client
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
from PIL import Image
from street import FRAMES, SIZE, TEXTS
from studio_annotator import chromium

import wildtext
from wildtext.geometry.arrays import offsets_of
from wildtext.reports.tables import Figure, Table, render

WORDS, VIDEOS, PEOPLE = 935_601, 27, "abcdefgh"
SECONDS = 25
PAUSE = 1.0  # seconds between a person's edits, on average. DOST took 5.8 s or more for a region.
EDITS = 4  # in each frame


def write_project(folder):
    """Every frame is the same photo. The words are new to the studio, so that it has work to hand out."""
    numbers = np.random.default_rng(0)
    scene = Image.open(Path(wildtext.__file__).with_name("example") / "photos/market.webp").convert("RGB").resize(SIZE)
    grain = numbers.normal(0, 6, (*SIZE[::-1], 3))
    Image.fromarray((np.asarray(scene) + grain).clip(0, 255).astype(np.uint8)).save(
        photo := folder / ".jpg", "JPEG", quality=88
    )
    images = []
    for video, frames in enumerate(np.array_split(np.arange(FRAMES), VIDEOS)):
        (folder / f"cam{video}").mkdir()
        for frame in range(1, len(frames) + 1):
            os.link(photo, folder / f"cam{video}/{frame:06}.jpg")
            images.append(wildtext.Image.of_frame(f"cam{video}", frame, SIZE)._replace(attributes={"state": "new"}))
    sizes = [len(part) for part in np.array_split(np.arange(WORDS), FRAMES)]
    tracks = np.concatenate([np.arange(size) + 30 * (at // 20) + 1 for at, size in enumerate(sizes)])
    corners = numbers.integers((50, 50), (1000, 1500), (WORDS, 2)).astype(float)
    texts = numbers.choice(TEXTS[2:], WORDS).tolist()
    polygons = wildtext.Polygons.from_boxes(
        np.hstack([corners, corners + numbers.integers((30, 14), (180, 50), (WORDS, 2))])
    )
    attributes = [{"quality": "high", "language": "Japanese"}] * WORDS
    words = wildtext.Words(polygons, text=texts, track=tracks, attributes=attributes)
    wildtext.write(wildtext.Dataset(images, words, offsets_of(sizes)), folder / "labels.jsonl")


@contextmanager
def studio(folder):
    options = ["--no-browser", "--port", "0", "--people", ",".join(PEOPLE)]
    command = [sys.executable, "-m", "wildtext", "studio", folder, *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            yield re.findall(r"http\S+", "".join(process.stdout.readline() for _ in range(1 + len(PEOPLE))))
        finally:
            process.terminate()


def first_image(page, folder):
    """Seconds from the command's start until the picture and its words are drawn, in a browser that is open."""
    start = time.perf_counter()
    with studio(folder) as links:
        page.goto(links[0], wait_until="commit")
        page.wait_for_selector("[data-image] [data-shape]", state="attached")
        seconds = time.perf_counter() - start
        page.goto("about:blank")
    return seconds


def work(suggested, times, link):
    """The requests that the page makes, with a person's pauses."""
    address, chance = urlsplit(link), random.Random(link)
    connection = http.client.HTTPConnection(address.netloc)
    connection.request("GET", f"/?{address.query}")
    with connection.getresponse() as answer:
        headers = {"cookie": answer.headers["set-cookie"].partition(";")[0]}
        answer.read()

    def ask(path, body=None):
        connection.request(
            "GET" if body is None else "POST", f"/api/{path}", body and json.dumps(body).encode(), headers
        )
        with connection.getresponse() as answer:
            assert answer.status == 200, answer.read()
            return json.load(answer) if "json" in answer.headers["content-type"] else answer.read()

    def save(action):
        start = time.perf_counter()
        answer = ask("edits", {"id": os.urandom(8).hex(), "image": sheet["id"], "action": action})
        times["save"].append(time.perf_counter() - start)
        return answer["sheet"]

    time.sleep(chance.uniform(0, PAUSE * EDITS))
    sheet, end = {"id": None}, time.perf_counter() + SECONDS
    while (start := time.perf_counter()) < end:
        sheet = ask("next", {"task": "annotate", "after": sheet["id"]})
        own = f"images/{sheet['id']}"
        ask(f"{own}/picture")
        times["next"].append(time.perf_counter() - start)
        if suggested:
            ask(f"{own}/suggestions")
        for _ in range(EDITS):
            shape = chance.choice(sheet["shapes"])
            for path, body in (
                ("inspect", {"shapes": sheet["shapes"]}),
                ("crop", shape),
                ("timeline", None),
                ("pulse", None),
            ):
                ask(f"{own}/{path}", body)
            time.sleep(chance.uniform(0, 2 * PAUSE))
            after = shape | {"text": "EDITED", "points": [[x + 1, y] for x, y in shape["points"]]}
            sheet = save({"type": "shapes", "changes": [{"image": sheet["id"], "before": shape, "after": after}]})
        sheet = save({"type": "mark", "state": "annotated", "seen": sheet["revision"]})


def main():
    with tempfile.TemporaryDirectory() as name:
        write_project(folder := Path(name))
        with chromium() as page:
            first, *later = (first_image(page, folder) for _ in range(4))
        rows = [["First start, which takes in the labels, to the first image", "", f"{first:.1f} s", ""]]
        rows.append(["Any later start, to the first image", len(later), f"{np.median(later):.2f} s", ""])
        for suggested in (False, True):
            times = defaultdict(list)
            with studio(folder) as links, ThreadPoolExecutor(len(links)) as pool:
                list(pool.map(partial(work, suggested, times), links))
            for key, label in (("next", "Next image, with its picture"), ("save", "Save")):
                figures = (f"{1000 * each:.0f} ms" for each in np.percentile(times[key], [50, 95]))
                rows.append([label + ", while the engine works" * suggested, len(times[key]), *figures])
    header = [f"{FRAMES:,} frames, {WORDS:,} words, {os.cpu_count()} cores", "Times", "Median", "95th percentile"]
    print(
        render([Table(header, [[label, *(Figure(str(each)) for each in rest)] for label, *rest in rows])], "markdown")
    )


if __name__ == "__main__":
    main()
