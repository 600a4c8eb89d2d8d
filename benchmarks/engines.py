"""Time wildtext's engine beside RapidOCR, on the same photos and cores. docs/engine.md has the method."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import wildtext
from wildtext.reports.tables import Figure, Table, render
from wildtext.threads import cores

HERE = Path(__file__).resolve().parent
WILDTEXT = sys.executable, "-m", "wildtext", "spot"
# Each gets the photos and the file to write. The first is the one that the others are compared with.
RUNS = {
    "RapidOCR, its own loop and defaults": (sys.executable, HERE / "peers/rapidocr_loop.py"),
    "RapidOCR, a photo on each core": (*WILDTEXT, "--engine", "rapidocr"),
    "RapidOCR at 640 px, a photo on each core": (*WILDTEXT, "--engine", "rapidocr", "--fast"),
    "wildtext": WILDTEXT,
    "wildtext --fast": (*WILDTEXT, "--fast"),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("truth", help="Total-Text's test labels")
    parser.add_argument("photos")
    arguments = parser.parse_args()
    rows, speeds = [], []
    for name, command in RUNS.items():
        print(name, file=sys.stderr)
        with tempfile.TemporaryDirectory() as folder:
            out, start = Path(folder, "out.jsonl"), time.perf_counter()
            subprocess.run([*command, arguments.photos, out], check=True, stdout=subprocess.DEVNULL)
            seconds = time.perf_counter() - start
            found, read = (
                wildtext.score(arguments.truth, out, protocol, images=arguments.photos, has_photo=True)
                for protocol in ("icdar2015-iou", "totaltext-e2e")
            )
        speeds.append(len(found.truth) / seconds)
        scores = (f"{100 * each:.2f}" for each in (found.f, found.subsets["curved"].recall, read.f))
        rows.append([name, *map(Figure, [*scores, f"{speeds[-1]:.2f}", f"{speeds[-1] / speeds[0]:.2f}x"])])
    header = [f"{len(found.truth)} photos, {cores()} cores", "F", "Curved recall", "E2E F", "Photos/s", "Ratio"]
    print(render([Table(header, rows)], "markdown"))


if __name__ == "__main__":
    main()
