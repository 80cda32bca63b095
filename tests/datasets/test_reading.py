import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from likelihood_lab.datasets import cells, read_data, reading
from likelihood_lab.errors import DataError

TABLE = {"dose": [1.5, -0.25, 1234.5], "count": [3, 40, 7]}


def read(text, **options):
    return read_data(io.BytesIO(text.encode()), **options).to_dict("list")


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return io.BytesIO(file.getvalue())


@pytest.mark.parametrize(
    "text",
    [
        "dose,count\n1.5,3\n-0.25,40\n1234.5,7",
        "\ufeffdose,count\r\n1.5,3\r\n-0.25,40\r\n1234.5,7\r\n",
        "dose,count\r1.5,3\r-0.25,40\r1234.5,7\r",
        "dose\tcount\n1.5\t3\n−0.25\t40\n1.2345E3\t7\n",
        "dose;count\n1,5;3\n-0,25;40\n1.234,5;7\n",
        "sep=;\ndose;count\n1,5;3\n-0,25;40\n1 234,5;7\n",
        'dose,count\n"1,5",3\n"-0,25",40\n"1234,5",7\n',
        'dose, count\n1.5, 3\n-.25, 40\n"1,234.5", 7\n',
        "\n\ndose,count,\n1.5,3,\n,,\n-0.25,40,\n\n1234.5,7,\n,,\n",
        "Trial 2\n\ndose,count\n1.5,3\n-0.25,40\n1234.5,7\n",
        "Trial 2, spring;\ndose;count\n1,5;3\n-0,25;40\n1234,5;7\n",
        "# one, two, three\ndose,count\n1.5,3\n-0.25,40\n1234.5,7\n",
    ],
)
def test_files_as_people_save_them(text):
    assert read(text) == TABLE


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("1.5\n2\n\n3\n", {}, {"x": [1.5, 2, 3]}),
        ("Failures\n\nhours\n1.5\n2\n", {}, {"hours": [1.5, 2]}),
        ("Failures\nhours\n1.5\n2\n", {"skip": 1}, {"hours": [1.5, 2]}),
        ("hours\n1,5\n2\n", {"decimal": ","}, {"hours": [1.5, 2]}),
        ("1,5\n2,6\n", {"separator": ","}, {"x1": [1, 2], "x2": [5, 6]}),
        ("1.5,2\n3,4\n", {}, {"x1": [1.5, 3], "x2": [2, 4]}),
        ("a  b\n 1   2\n3 4 \n", {"separator": " "}, {"a": [1, 3], "b": [2, 4]}),
        ("a;b\n1,200;1\n", {"decimal": "."}, {"a": [1200], "b": [1]}),
        (",a\n0,1.5\n1,2.5\n", {}, {"x1": [0, 1], "a": [1.5, 2.5]}),
        ("2023,2024\n1.5,2\n", {"header": True}, {"2023": [1.5], "2024": [2]}),
        ("Trial\nSpring\na;b\n1;2\n", {}, {"a": [1], "b": [2]}),
        ('a,b\n"1,200",3\n', {"decimal": ","}, {"a": [1.2], "b": [3]}),
        ("1,200\n950\n", {"separator": ";", "decimal": "."}, {"x": [1200, 950]}),
        ("TRUE\nfalse\n", {}, {"x": [True, False]}),
        ("a\n1\n<2\n3\n", {}, {"a": ["1", "<2", "3"]}),
    ],
)
def test_other_shapes(text, options, expected):
    assert read(text, **options) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no data"),
        ("a,b\n", "no data below"),
        ("1,5\n2,25\n", "decimal comma"),
        ("hours\n1,5\n2\n", "decimal comma"),
        ("a,b\n1,5,3\n2,4\n", "line 2 has 3 cells"),
        ("1\n" * 300 + "2,5\n", "line 301 has 2 cells"),
        ("a;b\n1.200;3\n950;4\n", "thousands"),
        ('a,b\n"1,200",3\n950,4\n', "thousands"),
        ("a;b\n1,5;2.5\n", "mixes decimal"),
        ("1 2 3\n4 5 6\n", "spaces"),
        ("Failures\nhours\n1\n2\n", "line 2 has text.*title"),
        ("Failures, spring\na,b\n1,2\n3,4\n", "line 2 has text.*title"),
        ("a,b\n-,kg\n1,2\n3,4\n", "units"),
        ("red,1\nblue,2\n", "header="),
        ("a,b\nred,1\nblue,2\nTotal,3\n", "line 4 is a summary"),
        ("a,b\n1,2\n3,4\nFrom the survey\n", "line 4 is a note"),
        ("a,a\n1,2\n", "both called"),
        ('a,b\n"1,2\n3,4\n', "quotation mark"),
        ("a\0\n1\0", "encoding"),
    ],
)
def test_doubtful_files_name_the_cause(text, cause):
    with pytest.raises(DataError, match=f"Cannot read mine.csv: .*{cause}"):
        read(text, name="mine.csv")


def test_missing_values_keep_their_row():
    np.testing.assert_equal(read("a,b\n1,\nNA,2\n"), {"a": [1, np.nan], "b": [np.nan, 2]})


@pytest.mark.parametrize(("separator", "decimal"), [",.", ";,", ";.", "\t,", "\t."])
def test_every_digit_survives(separator, decimal):
    rng = np.random.default_rng(1)
    data = pd.DataFrame(rng.normal(size=(50, 3)) * 10.0 ** rng.integers(-20, 20, (50, 3)))
    data.columns = ["a", "b", "c"]
    assert read(data.to_csv(sep=separator, decimal=decimal, index=False)) == data.to_dict("list")


def test_other_encodings_must_be_named(tmp_path):
    path = tmp_path / "mine.csv"
    path.write_text("durée\n1\n", encoding="cp1252")
    with pytest.raises(DataError, match="CSV UTF-8"):
        read_data(path)
    assert list(read_data(path, encoding="cp1252")) == ["durée"]


def test_workbooks():
    rows = [["Trial"], [], list(TABLE), *zip(*TABLE.values(), strict=True)]
    assert read_data(workbook(cover=[["Notes"]], data=rows), name="a.XLSX").to_dict("list") == TABLE
    with pytest.raises(DataError, match="one, two"):
        read_data(workbook(one=rows, two=[[1]]), name="a.xlsx")
    assert read_data(workbook(one=rows, two=[[9]]), name="a.xlsx", sheet="two")["x"][0] == 9
    with pytest.raises(DataError, match="not a readable xlsx"):
        read("a,b", name="a.xlsx")


def test_missing_file(tmp_path):
    with pytest.raises(DataError, match="absent.csv"):
        read_data(tmp_path / "absent.csv")


def test_limits(monkeypatch):
    with pytest.raises(DataError, match="25 MB"):
        read_data(io.BytesIO(bytes(reading.MAX_BYTES + 1)))
    with pytest.raises(DataError, match="1,000 columns"):
        read("1.5," * 1001)
    with pytest.raises(DataError, match="5,000,000 cells"):
        read("1.5," * 999 + "\n1.5" * 5001)
    monkeypatch.setattr(cells, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(DataError, match="unpacks"):
        read_data(workbook(data=[[1]]), name="a.xlsx")
