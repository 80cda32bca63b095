import pandas as pd
import pytest

from likelihood_lab import datasets
from likelihood_lab.datasets.catalogue import HERE
from likelihood_lab.errors import DataError

ROWS = {
    "air_conditioning": 24,
    "challenger": 23,
    "darwin_maize": 15,
    "doctors_smoking": 10,
    "engel_food": 235,
    "horse_kicks": 200,
    "lake_huron": 98,
    "leukaemia_remission": 42,
    "mroz_work": 753,
    "newcomb_light": 66,
    "nile_flow": 100,
    "old_faithful": 272,
    "port_pirie": 65,
    "puromycin": 23,
    "saxony_families": 13,
    "swiss_farming": 47,
    "tobin_durables": 20,
}


def test_every_file_is_listed():
    assert datasets.names() == list(ROWS) == sorted(f.stem for f in HERE.glob("data/*.csv"))


@pytest.mark.parametrize("name", ROWS)
def test_each_column_is_described(name):
    data, description = datasets.load(name), datasets.describe(name)
    assert len(data) == ROWS[name]
    assert list(description.units) == list(data.columns)
    assert description.source in repr(description)
    assert description.source in description._repr_html_()
    assert "::" in description.taken_from and description.taken_from in repr(description)


@pytest.mark.parametrize("name", ROWS)
def test_read_data_agrees_with_pandas(name):
    read = datasets.read_data(HERE / "data" / f"{name}.csv")
    pd.testing.assert_frame_equal(read, datasets.load(name))


def test_published_totals():
    assert datasets.load("horse_kicks")["deaths"].sum() == 122
    assert datasets.load("saxony_families")["families"].sum() == 6115
    assert datasets.load("darwin_maize")["difference_eighths_inch"].sum() == 314
    assert datasets.load("mroz_work")["works"].sum() == 428
    assert datasets.load("doctors_smoking")["deaths"].sum() == 731


def test_unknown_name_lists_the_choices():
    with pytest.raises(DataError, match="horse_kicks"):
        datasets.load("horses")


@pytest.mark.parametrize("name", datasets.names())
def test_arrays_holds_what_pandas_reads(name):
    table, arrays = datasets.load(name), datasets.arrays(name)
    assert list(arrays) == list(table)
    for column, values in arrays.items():
        assert values.tolist() == table[column].tolist()
        assert values.dtype.kind == table[column].dtype.kind.replace("O", "U")


def test_arrays_refuses_an_unknown_name():
    with pytest.raises(DataError, match="no data set called 'hours'"):
        datasets.arrays("hours")
