"""The streams with which singer-sdk tests targets, read from the installed package."""

import json

import pytest
from support import copy, load, run, sdk_streams

FOLDER = sdk_streams()
REFUSED = {
    "invalid_schema": "properties",
    "record_before_schema": "SCHEMA",
    "record_missing_key_property": "key",
}
LOADED = sorted({path.stem for path in FOLDER.glob("*.singer")} - set(REFUSED))


def stream_file(name):
    return (FOLDER / f"{name}.singer").read_text()


def expected_rows(text):
    """By stream, the last record of each key, or every record where there is no key."""
    keys, streams = {}, {}
    for number, message in enumerate(map(json.loads, filter(None, text.split("\n")))):
        if message["type"] == "SCHEMA":
            keys[message["stream"]] = message.get("key_properties")
        elif message["type"] == "RECORD":
            record, names = message["record"], keys[message["stream"]]
            key = tuple(record[name] for name in names) if names else number
            streams.setdefault(message["stream"], {})[key] = record
    return {stream: list(rows.values()) for stream, rows in streams.items()}


def assert_stored(text):
    for stream, records in expected_rows(text).items():
        names = sorted({name for record in records for name in record})
        nested = {n for n in names if any(isinstance(r.get(n), dict | list) for r in records)}
        columns = ", ".join(f"`{name}`" for name in names)
        rows = [
            [json.loads(v) if v and n in nested else v for n, v in zip(names, row, strict=True)]
            for row in copy(f"SELECT {columns} FROM `{stream}`")
        ]
        for record in records:
            rows.remove([record.get(name) for name in names])
        assert rows == []


def test_all_are_found():
    assert len(LOADED) + len(REFUSED) == 21


@pytest.mark.parametrize("name", LOADED)
def test_loads(name):
    text = stream_file(name)
    messages = [json.loads(line) for line in text.split("\n") if line]
    states = [message["value"] for message in messages if message["type"] == "STATE"]
    assert load(text) == (states[-1] if states else None)
    assert_stored(text)


@pytest.mark.parametrize(
    "names",
    [
        ("user_location_data", "user_location_upsert_data"),
        ("no_primary_keys", "no_primary_keys_append"),
    ],
)
def test_a_second_run_adds_to_the_first(names):
    for name in names:
        load(stream_file(name))
    assert_stored("\n".join(map(stream_file, names)))


@pytest.mark.parametrize(("name", "cause"), REFUSED.items())
def test_is_refused(name, cause):
    failed = run("target-sqlite", "-d", "warehouse.db", stdin=stream_file(name), exits=1)
    assert cause in failed.stderr
    assert failed.stdout == ""
