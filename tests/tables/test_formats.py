"""One table, in each format that people keep it in, gives the same numbers to the last bit."""

import bz2
import gzip
import io
import json
import lzma
import os
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook

from emcheck import InputError, read_table

VALUES = np.random.default_rng(0).standard_normal((30, 2))
VALUES[3, 1] = np.nan
FRAME = pd.DataFrame(VALUES, columns=["größe", "€"])
CSV = FRAME.to_csv(index=False)
RECORDS = FRAME.to_records(index=False)

NAMED = {
    "cp1252.csv": lambda path: path.write_bytes(CSV.encode("cp1252")),
    "excel.txt": lambda path: FRAME.to_csv(path, sep="\t", index=False, encoding="utf-16"),
    "big-endian.csv": lambda path: path.write_bytes(f"\ufeff{CSV}".encode("utf-16-be")),
    "t.csv.gz": lambda path: path.write_bytes(gzip.compress(CSV.encode())),
    "T.CSV.GZ": lambda path: path.write_bytes(gzip.compress(CSV.encode("utf-16"))),
    "t.csv.bz2": lambda path: path.write_bytes(bz2.compress(CSV.encode())),
    "t.csv.xz": lambda path: path.write_bytes(lzma.compress(CSV.encode())),
    "header.txt": lambda path: np.savetxt(path, VALUES, header="größe €", encoding="utf-8"),
    "t.parquet": FRAME.to_parquet,
    "index.parquet": FRAME.set_axis(np.arange(30) ** 2).to_parquet,
    "text.parquet": FRAME.assign(who="x", on=pd.Timestamp(0), ok=True).to_parquet,
    "records.npy": lambda path: np.save(path, RECORDS),
}
BARE = {
    "t.txt": lambda path: np.savetxt(path, VALUES),
    "t.txt.gz": lambda path: np.savetxt(path, VALUES),
    "wide.txt": lambda path: np.savetxt(path, VALUES, fmt="%30.17g", header="made on 4 May"),
    "t.npy": lambda path: np.save(path, VALUES),
    "fortran.npy": lambda path: np.save(path, np.asfortranarray(VALUES).astype(">f8")),
}


@pytest.mark.filterwarnings("ignore:Stored array in format 3.0")
@pytest.mark.parametrize("name", NAMED | BARE)
def test_each_format_gives_the_clean_table(tmp_path, name):
    (NAMED | BARE)[name](tmp_path / name)
    table = read_table(tmp_path / name)
    assert table.columns == (("größe", "€") if name in NAMED else ("column 1", "column 2"))
    np.testing.assert_array_equal(table.values, VALUES)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_standard_input(monkeypatch, pack):
    reader, writer = os.pipe()
    os.write(writer, pack(CSV.encode("cp1252")))
    os.close(writer)
    with open(reader) as pipe:
        monkeypatch.setattr("sys.stdin", pipe)
        np.testing.assert_array_equal(read_table("-", ["€"]).values, VALUES[:, 1:])


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "contents", "cause"),
    [
        ("t.csv.gz", gzip.compress(CSV.encode())[:-40], "damaged or cut short"),
        ("t.parquet", CSV.encode(), "not a readable parquet"),
        ("t.npy", npy(VALUES)[:-8], "not a readable npy"),
        ("t.npy", npy(np.array([{}, {}])), "not a readable npy"),
        ("t.npy", npy(np.zeros((2, 2, 2))), r"shape \(2, 2, 2\)"),
        ("t.npy", npy(np.ones(3) * 1j), "not real numbers"),
        ("t.npy", npy(np.array([1, np.inf])), "row 2, column 'column 1', is infinite"),
        ("t.csv", npy(VALUES), "it is not text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_is_refused_with_its_cause(tmp_path, name, contents, cause):
    (tmp_path / name).write_bytes(contents)
    with pytest.raises(InputError, match=cause):
        read_table(tmp_path / name)


def test_the_size_limit_counts_bytes_after_decompression(tmp_path, monkeypatch):
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(b"1\n" * 10_000))
    monkeypatch.setattr("emcheck.tables.formats.MAX_BYTES", 1_000)
    with pytest.raises(InputError, match="larger than the limit"):
        read_table(tmp_path / "t.csv.gz")


def workbook_with_formulas(path, *stored):
    """Column b has formulas in its last two rows. Each of ``stored`` is a type and a value."""
    book, plain = Workbook(), io.BytesIO()
    for row in (["a", "b"], [1, 5], [2, 6], [3, "=A4"], [4, "=A5"]):
        book.active.append(row)
    book.save(plain)
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(path, "w") as target:
        for name in source.namelist():
            xml = source.read(name).decode().replace("<v />", "<v/>").replace("<v></v>", "<v/>")
            for row, (kind, value) in enumerate(stored, start=4):
                formula = f"<f>A{row}</f>"
                xml = xml.replace(f">{formula}<v/>", f' t="{kind}">{formula}<v>{value}</v>')
            target.writestr(name, xml)
    return path


@pytest.mark.parametrize("stored", [(), (("n", 0), ("n", 0))], ids=["absent", "placeholder"])
def test_a_formula_that_was_never_computed_is_not_missing(tmp_path, stored):
    path = workbook_with_formulas(tmp_path / "t.xlsx", *stored)
    with pytest.raises(InputError, match="cell B4 holds a formula whose value was never computed"):
        read_table(path)
    assert read_table(path, ["a"]).values.ravel().tolist() == [1, 2, 3, 4]


def test_a_computed_formula_gives_its_value_and_empty_text_is_missing(tmp_path):
    path = workbook_with_formulas(tmp_path / "t.xlsx", ("n", 3), ("str", ""))
    np.testing.assert_array_equal(read_table(path).values[:, 1], [5, 6, 3, np.nan])


def test_text_columns_become_codes_on_request(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("id,smokes,pain,age\n10,yes,None,30\n10,no,mild,41\n9,Yes ,NA,52\n2,yes,,63\n")
    table = read_table(path, categorical=True)
    assert table.levels == {"smokes": ("no", "yes"), "pain": ("mild", "None")}
    np.testing.assert_array_equal(table.values[:, 1:3].T, [[1, 0, 1, 1], [1, 0, np.nan, np.nan]])
    table = read_table(path, categorical=["ID"])
    assert (table.columns, table.levels) == (("id", "age"), {"id": ("2", "9", "10")})
    assert table.values[:, 0].tolist() == [2, 2, 1, 0]


@pytest.mark.parametrize(
    "top", ["q1,q2\n", "Survey\nq1,q2\n", "q1 q2\n", ""], ids=["header", "title", "spaces", "none"]
)
def test_a_table_of_words_alone(tmp_path, top):
    rows = "yes,no\nno,no\nyes,yes\n"
    (tmp_path / "t.csv").write_text(top + (rows.replace(",", " ") if " " in top else rows))
    table = read_table(tmp_path / "t.csv", categorical=True)
    assert table.has_header == bool(top)
    assert table.values.tolist() == [[1, 0], [0, 0], [1, 1]]


def test_the_command_reads_standard_input():
    command = [sys.executable, "-m", "emcheck", "diagnose", "-", "--model", "incomplete-normal"]
    done = subprocess.run([*command, "--json"], input=CSV.encode("utf-16"), capture_output=True)
    found = json.loads(done.stdout)
    assert (found["columns"], found["rows"]) == (["größe", "€"], 30)
    assert found["parameters"]["mean"][0] == pytest.approx(VALUES[:, 0].mean())
