"""Tables as people save them give the clean result, or a message that names the cause."""

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook

from emcheck import InputError
from emcheck.tables import read_table

CLEAN = [[1.5, 20], [2.25, np.nan], [-3, 40.5]]


@pytest.fixture
def read(tmp_path):
    def read_text(text, columns=None, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_table(path, columns)

    return read_text


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("a,b\n1.5,20\n2.25,\n-3,40.5\n", None),
        ("\ufeffa,b\r\n1.5,20\r\n2.25,NA\r\n-3,40.5", None),
        ("a,b\r1.5,2e1\r2.25,#N/A\r−3,40.5\r\r\r", None),
        ("a;b\n1,5;20\n2,25;\n-3;40,5\n;\n", None),
        ("a\tb\n1.5\t20\n2.25\t\n-3\t40.5\n", None),
        ('"a","b"\n"1,5","20"\n"2,25",""\n"-3","40,5"\n', None),
        ("a , b ,\n1.5, 20,\n2.25, NA ,\n-3, 40.5,\n", None),
        ("a,b\n1.5,20,\n2.25,\n-3,40.5,,\n", None),
        ("a,b\n１．５,２０\n２．２５,\n－３,４０．５\n", None),
        ("a,b,due date\n1.5,20,45300\n2.25,,45310\n-3,40.5,45290\n", "date column"),
        ("a b\n1.5 20\n2.25 NA\n-3 40.5\n", None),
        ("      a     b\n    1.5  20.0\n   2.25   nan\n     -3  40.5  \n", None),
        ("# a b\n1.5 20\n2.25 nan\n-3 40.5\n# the end\n", None),
        ("# a, b\n1.5 20\n2.25 nan\n-3 40.5\n", None),
        ("# a,b\n1.5,20\n2.25,nan\n-3,40.5\n", None),
        ("# run 7\n# a b\n1.5 20\n2.25 nan\n-3 40.5\n", "from '# run 7'"),
        ("Trial of May\na b\n1.5 20\n2.25 nan\n-3 40.5\n", "'Trial of May'"),
        ('"a" "b"\n"1" 1.5 20\n"2" 2.25 NA\n"3" -3 40.5\n', "row names"),
        ('"a" "b"\n"9" 1,5 20\n"2" 2,25 NA\n"4" -3 40,5\n', "row names"),
        ('"a","b"\n"9",1.5,20\n"2",2.25,NA\n"4",-3,40.5\n', "row names"),
        ('"a" "b"\n"Fiat 128" 1.5 20\n"5\\" x" 2.25 NA\n"z" -3 40.5\n', "row names"),
        ("a\tb\n7\t1.5\t20\n2\t2.25\tNA\n5\t-3\t40.5\n", "row names"),
        ("a b\nx 1.5 20\ny 2.25 NA\nz -3 40.5\n", "row names"),
        ("#,a,b\n1,1.5,20\n2,2.25,\n3,-3,40.5\n", "index column '#'"),
        ("ink,a,b\n#ff0,1.5,20\n# 5,2.25,\n#0f0,-3,40.5\n", "text column 'ink'"),
        ("a,who,b\n1.5,Ann B Lee,20\n2.25,Bo Li,\n-3,Cy Wu,40.5\n", "text column 'who'"),
        ('a, who, b\n1.5, "x, y", 20\n2.25, z, \n-3, z, 40.5\n', "text column 'who'"),
        ("a,b\n1.5,20\n\n,\n2.25,\n-3,40.5\n", "2 empty rows"),
        ("Trial 7; draft\na,b\n1.5,20\n2.25,\n-3,40.5\n", "above the header on line 2"),
        ("Results,\n\na,b\n1.5,20\n2.25,\n-3,40.5\n", "'Results'"),
        ("Exported,today\nRows,3\n\na,b\n1.5,20\n2.25,\n-3,40.5\n", "above the header on line 4"),
        ("sep=;\na;b\n1.5;20\n2.25;\n-3;40.5\n", "above the header"),
        (",a,b\n0,1.5,20\n7,2.25,\n2,-3,40.5\n", "index column"),
        ("id,a,b\n1,1.5,20\n2,2.25,\n3,-3,40.5\n", "index column 'id'"),
        ('a,who,b\n1.5,"x, y",20\n2.25,7,\n-3,z,40.5\n', "text column 'who'"),
        ("on,a,b\n01.02.2024,1.5,20\n02.02.2024,2.25,\n03.02.2024,-3,40.5\n", "text column 'on'"),
        ("on,a,b\n2020_1,1.5,20\n2020_2,2.25,\n2020_3,-3,40.5\n", "text column 'on'"),
    ],
)
def test_ordinary_forms_give_the_clean_table(read, text, note):
    table = read(text)
    assert table.columns == ("a", "b")
    np.testing.assert_array_equal(table.values, CLEAN)
    assert note in " ".join(table.notes) if note else not table.notes


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("a,b\n", "no rows of numbers"),
        ("a,b\n1,2\n3,about 4\n5,6\n", "'about 4' on line 3, column 'b'"),
        ("a,b\n1,about 2\n3,4\n5,6\n", "'about 2' on line 2"),
        ("a\nabout 1.5\n3\n5\n", "lines 1 and 2"),
        ("a\n#DIV/0!\n3\n5\n", "lines 1 and 2"),
        ('a,who\n1,x\n2,"y\n3,z\n', "line 3 has a stray or unclosed quote"),
        ("a,b\n1,2-\n3,4-\n", "'2-' on line 2"),
        ("a,b\n1,#DIV/0!\n3,4\n5,6\n", "#DIV/0!"),
        ("a,b\n1,2\n3,-inf\n", "line 3, column 'b', is infinite"),
        ("a,b\n1,2%\n3,4%\n", "'2%' on line 2"),
        ('a,b\n1,"1,234.5"\n3,"2,00.1"\n', "'1,234.5' on line 2"),
        ('a,b\n1,"1,234"\n3,500\n', "decimals or thousands"),
        ("a;b\n1,5;1.234\n2,5;500\n", "both with a comma"),
        ("a\n1,5\n2,5\n", "line 2 has 2 cells where 1"),
        ("a,b\n1,2\n3,4\n5\n", "line 4 has only 1 of 2"),
        ("a,b\ncm,kg\n1,2\n3,4\n", "both look like a header"),
        ("a,a\n1,2\n3,4\n", "more than one column is named 'a'"),
        ("who,b\nx,2\ny,4\nTotal,6\n", "line 4 is a summary"),
        (b"\x00\x01\x02" * 9, "it is not text"),
        ("who,b\nx,1,5\ny,2,5\nz,3,5\n", "line 2 has 3 cells where 2"),
        ("price\n1 234\n2 500\n7 100\n", "line 2 has 2 cells where 1"),
        ('"a" "b"\n"1" oops 2\n"2" 3 4\n"3" 5 6\n"4" 7 8\n', "lines 1 and 2"),
        ("body mass height\n1.5 2\n2.5 3\n", "line 2 has only 2 of 3"),
        ("a,b,\n1,2,\n3,4,\n5,6,7,8\n", "line 4 has 4 cells"),
        ('a,who\n1,"two\nlines"\n\n3,z\n4,z\noops,z\n', "'oops' on line 7"),
    ],
)
def test_anything_doubtful_is_refused_with_its_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize("big", ["1,234.5", "1.234,5", "1 234,5", "1\xa0234.5", "1'234.5"])
def test_thousands_are_read_where_the_column_leaves_no_doubt(read, big):
    table = read(f"a;b\n1;{big}\n2;{big[:-2]}\n3;500\n")
    assert table.values[:, 1].tolist() == [1234.5, 1234, 500]


def test_padding_that_begins_far_down_a_file_is_no_empty_cell(read):
    table = read("a b\n" + "10 20\n" * 3_000 + " 1  2\n30 40\n")
    assert table.values[-3:].tolist() == [[10, 20], [1, 2], [30, 40]]


def test_a_file_of_bare_numbers_keeps_its_first_row(read):
    table = read("1.5,20\n2.25,\n-3,40.5\n")
    assert (table.has_header, table.columns) == (False, ("column 1", "column 2"))
    np.testing.assert_array_equal(table.values, CLEAN)


@pytest.mark.parametrize("index", [True, False])
def test_the_numbers_that_pandas_puts_above_unnamed_columns_are_a_header(read, index):
    table = read(pd.DataFrame(CLEAN).to_csv(index=index))
    assert table.columns == ("0", "1")
    np.testing.assert_array_equal(table.values, CLEAN)


def test_a_first_row_of_missing_cells_is_data(read):
    np.testing.assert_array_equal(read("a,b\nNA,NA\n1,2\n3,4\n").values[:, 0], [np.nan, 1, 3])


def test_a_row_of_years_above_numbers_is_not_taken_for_data_in_silence(read):
    with pytest.raises(InputError, match="line 1 could be a header or data"):
        read("country,2019,2020\nx,1.5,2.5\ny,3.5,4.5\nz,1.5,0.5\n")


def test_floats_round_trip_across_chunks(read):
    rng = np.random.default_rng(0)
    values = rng.standard_normal((40_000, 2)) * 10.0 ** rng.integers(-300, 300, (40_000, 2))
    text = "a,b\n" + "".join(f"{a!r},{b!r}\n" for a, b in values.tolist())
    np.testing.assert_array_equal(read(text).values, values)
    with pytest.raises(InputError, match="line 40002"):
        read(text + "1,oops\n")


def test_chosen_columns_come_in_order_and_spare_the_rest_from_checks(read):
    text = "a,b,c\n1,2,5%\n3,4,6%\n"
    assert read(text, ["B", "a"]).values.tolist() == [[2, 1], [4, 3]]
    with pytest.raises(InputError, match="no column is named 'z'; the columns are 'a', 'b', 'c'"):
        read(text, ["z"])


def test_a_workbook_with_a_title_an_offset_and_a_cover_sheet(tmp_path):
    book = Workbook()
    for row in (["Results"], [], [None, "a", "b"], [None, 1.5, 20], [None, 2.25], [None, -3, 40.5]):
        book.active.append(row)
    book.create_sheet("Cover", 0).append(["Version", 2])
    book.save(tmp_path / "book.XLSX")
    table = read_table(tmp_path / "book.XLSX")
    assert table.columns == ("a", "b")
    np.testing.assert_array_equal(table.values, CLEAN)
    assert "only the sheet 'Sheet'" in table.notes[0]


def test_files_that_cannot_be_read_or_are_too_large(read, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="No such file"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="not a readable xlsx"):
        read("a,b\n1,2\n", name="table.xlsx")
    monkeypatch.setattr("emcheck.tables.sheet.MAX_CELLS", 3)
    with pytest.raises(InputError, match="limit of 3 cells"):
        read("a,b\n1,2\n3,4\n")


def test_evenly_spaced_years_are_a_header(tmp_path):
    (tmp_path / "wide.csv").write_text(
        "Country,1960,1961,1962\nA,4.8,4.6,4.4\nB,7.1,7.2,7.3\nC,2.5,2.4,2.2\n"
    )
    assert read_table(tmp_path / "wide.csv").columns == ("1960", "1961", "1962")
