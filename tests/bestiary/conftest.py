import csv

import pytest

from affray.bestiary import read_bestiary


@pytest.fixture
def read(tmp_path):
    """Read a bestiary that holds this text, or these bytes."""

    def read(content, name="monsters.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_bestiary(path)

    return read


@pytest.fixture
def row(tmp_path):
    """Read one ordinary row with some cells changed. A cell of None drops its column."""

    def row(**changed):
        cells = {"Name": "Mudling", "AC": "12", "HD": "2", "Damage": "1d6", "Move": "30'"} | changed
        cells = {heading: cell for heading, cell in cells.items() if cell is not None}
        path = tmp_path / "row.csv"
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([cells.keys(), cells.values()])
        (only,) = read_bestiary(path).rows
        return only

    return row
