"""What is said of a studio's unfinished work."""

import sqlite3
from contextlib import closing

import pytest

import wildtext
from wildtext.formats.studio import DATABASE, SCHEMA


@pytest.fixture
def folder(tmp_path):
    with closing(sqlite3.connect(tmp_path / DATABASE)) as connection, connection:
        connection.executescript(SCHEMA)
        for place, state in enumerate(["new", "annotated", "confirmed"]):
            connection.execute(
                "INSERT INTO images (place, name, file, state) VALUES (?, ?, '', ?)", (place, state, state)
            )
    return tmp_path


@pytest.mark.parametrize(
    ("only", "expected"), [((), [True, True]), ("state=done", [False, True]), ("state=confirmed", [False, False])]
)
def test_warnings_are_about_the_images_that_are_kept(folder, only, expected):
    for outcome in (
        wildtext.read(folder, only_images=only),
        wildtext.score(folder, {"confirmed": []}, only_images=only),
    ):
        said = "\n".join(outcome.warnings)
        assert ["1 image not marked as done" in said, "1 image done but not confirmed" in said] == expected
