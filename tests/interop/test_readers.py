"""DuckDB, pandas and Python's sqlite3 read the copy's columns as the types that they had."""

import json
import pickle
import sqlite3
from contextlib import closing
from datetime import date, datetime, time, timedelta
from pathlib import Path

import pytest
from environments import bin_folder
from support import HERE, load, run

VISITS = """
    CREATE TABLE visits (id INT PRIMARY KEY, day DATE, moment DATETIME(6), brief DATETIME(3),
      stamp TIMESTAMP NULL, opens TIME(3), price DECIMAL(38,10));
    SET time_zone = '+02:00';
    INSERT INTO visits VALUES
      (1, '2024-03-05', '2024-03-05 10:20:30', '2024-03-05 10:20:30.25', '2024-03-05 01:20:30',
       '09:30:00', 19.99),
      (2, '1969-12-31', '2024-03-05 10:20:30.000001', '2024-03-06', '2024-03-05 12:00:00',
       '23:59:59.5', 1234567890123456789012345678.0123456789);
    INSERT INTO visits (id) VALUES (3)"""
DAYS = [date(2024, 3, 5), date(1969, 12, 31), None]
DATETIMES = {
    "moment": [datetime(2024, 3, 5, 10, 20, 30), datetime(2024, 3, 5, 10, 20, 30, 1), None],
    "brief": [datetime(2024, 3, 5, 10, 20, 30, 250000), datetime(2024, 3, 6), None],
    "stamp": [datetime(2024, 3, 4, 23, 20, 30), datetime(2024, 3, 5, 10), None],
}
TIMES = [time(9, 30), time(23, 59, 59, 500000), None]
LONG = "1234567890123456789012345678.0123456789"
PRICES = [19.99, float(LONG), None]

# Values that MySQL allows, and the readers' types for such columns do not.
ODDITIES = """
    SET sql_mode = '';
    CREATE TABLE oddities (id INT PRIMARY KEY, day DATE, moment DATETIME(6), span TIME,
      big BIGINT UNSIGNED);
    INSERT INTO oddities VALUES
      (1, '2024-03-05', '2024-03-05 10:20:30', '09:30:00', 5),
      (2, '0000-00-00', '0000-00-00 00:00:00', '838:59:59', 18446744073709551615),
      (3, NULL, '2024-03-05 10:20:30.5', '-01:30:00', 6)"""
MOMENTS = [datetime(2024, 3, 5, 10, 20, 30), None, datetime(2024, 3, 5, 10, 20, 30, 500000)]
SPANS = [timedelta(hours=9.5), timedelta(hours=839, seconds=-1), timedelta(hours=-1.5)]
BIGS = [5, 2**64 - 1, 6]


def sync(source, script):
    source.execute(script)
    load(run("tap-mysql", "--url", source.url).stdout)


def start(reader, request, options, exits):
    script = [bin_folder(reader) / "python", HERE / "read_copy.py"]
    return run(*script, reader, request, json.dumps(options), "columns", exits=exits)


def read(reader, request, **options):
    start(reader, request, options, exits=0)
    return pickle.loads(Path("columns").read_bytes())


def error_of(reader, request, **options):
    return start(reader, request, options, exits=1).stderr.splitlines()[-1]


def values_in(columns):
    return {name: values for name, (_, values) in columns.items()}


@pytest.fixture
def visits(shop):
    sync(shop, VISITS)


def test_duckdb(visits):
    columns = read("duckdb", "SELECT * FROM visits ORDER BY id")
    assert columns["day"] == ("DATE", DAYS)
    for name, values in DATETIMES.items():
        assert columns[name] == ("TIMESTAMP", values)
    assert columns["opens"] == ("VARCHAR", ["09:30:00", "23:59:59.500", None])
    assert columns["price"] == ("DOUBLE", PRICES)
    assert columns["price__exact"][1][1] == LONG


def test_duckdb_computes_with_them(visits):
    sql = """SELECT year(day) AS year, opens::TIME AS opens, price * 2 AS twice FROM visits
             WHERE moment = TIMESTAMP '2024-03-05 10:20:30' AND stamp < day"""
    assert read("duckdb", sql) == {
        "year": ("BIGINT", [2024]),
        "opens": ("TIME", [time(9, 30)]),
        "twice": ("DOUBLE", [39.98]),
    }


def test_pandas(visits):
    columns = read("pandas", "visits")
    # pandas has no type for a date without a time.
    midnights = [day and datetime.combine(day, time()) for day in DAYS]
    for name, values in {"day": midnights, **DATETIMES}.items():
        assert columns[name][0].startswith("datetime64")
        assert columns[name][1] == values
    assert columns["opens"][1] == TIMES
    assert columns["price"] == ("float64", PRICES)
    assert columns["price__exact"][1][1] == LONG


def test_the_converters_of_pythons_sqlite3(visits, monkeypatch):
    for name, kind in {"DATE": date, "DATETIME": datetime, "TIME": time}.items():
        monkeypatch.setitem(
            sqlite3.converters, name, lambda text, kind=kind: kind.fromisoformat(text.decode())
        )
    with closing(sqlite3.connect("warehouse.db", detect_types=sqlite3.PARSE_DECLTYPES)) as copy:
        rows = copy.execute("SELECT day, moment, brief, stamp, opens FROM visits ORDER BY id")
        assert list(rows) == list(zip(DAYS, *DATETIMES.values(), TIMES, strict=True))


def test_duckdb_reads_oddities_with_casts(shop):
    sync(shop, ODDITIES)
    assert "0000-00-00" in error_of("duckdb", "SELECT day FROM oddities")
    assert values_in(read("duckdb", "SELECT span::INTERVAL AS span, big FROM oddities")) == {
        "span": SPANS,
        "big": [str(each).encode() for each in BIGS],
    }

    sql = """SELECT TRY_CAST(day AS DATE) AS day, TRY_CAST(moment AS TIMESTAMP) AS moment,
               big::UBIGINT AS big FROM oddities"""
    assert values_in(read("duckdb", sql, sqlite_all_varchar=True)) == {
        "day": [date(2024, 3, 5), None, None],
        "moment": MOMENTS,
        "big": BIGS,
    }


def test_pandas_reads_oddities_with_a_query(shop):
    sync(shop, ODDITIES)
    assert "year 0" in error_of("pandas", "oddities", columns=["day"])
    assert "838:59:59" in error_of("pandas", "oddities", columns=["span"])

    # Unless told the format, pandas takes the first row's, and drops times with another fraction.
    dates = dict.fromkeys(["day", "moment"], {"format": "ISO8601", "errors": "coerce"})
    types = {"span": "timedelta64[us]", "big": "UInt64"}
    sql = "SELECT day, moment, span, CAST(big AS TEXT) AS big FROM oddities"
    assert values_in(read("pandas", sql, parse_dates=dates, dtype=types)) == {
        "day": [datetime(2024, 3, 5), None, None],
        "moment": MOMENTS,
        "span": SPANS,
        "big": BIGS,
    }
