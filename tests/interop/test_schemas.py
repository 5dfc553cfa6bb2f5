"""What the tap prints is what schemas/ says."""

import gzip
import json
from pathlib import Path

import pytest
from jsonschema import Draft7Validator, ValidationError
from referencing import Registry, Resource
from support import FULL_TABLE, ROOT, discover, last_state, python_tap, run, saved

SCHEMAS = {path.name: json.loads(path.read_text()) for path in (ROOT / "schemas").glob("*.json")}
REGISTRY = Registry().with_resources(
    (name, Resource.from_contents(schema)) for name, schema in SCHEMAS.items()
)


def validate(value, schema):
    formats = Draft7Validator.FORMAT_CHECKER
    Draft7Validator(schema, registry=REGISTRY, format_checker=formats).validate(value)


def batch_records(message):
    for url in message["manifest"]:
        content = Path(url.removeprefix("file://")).read_bytes()
        zipped = message["encoding"]["compression"] == "gzip"
        yield from map(json.loads, (gzip.decompress(content) if zipped else content).splitlines())


def valid_sync(source, *flags, state=None, exits=0, **settings):
    """Runs the tap, and checks every message and every record."""
    validate(settings, {**SCHEMAS["tap-config.json"], "additionalProperties": False})
    command = ["tap-mysql", "--url", source.url, "-c", saved("tap.json", settings), *flags]
    output = run(*command, "--state", "-", stdin=json.dumps(state or {}), exits=exits).stdout
    schemas = {}
    for message in map(json.loads, output.splitlines()):
        validate(message, SCHEMAS["messages.json"])
        if message["type"] == "SCHEMA":
            Draft7Validator.check_schema(message["schema"])
            schemas[message["stream"]] = {**message["schema"], "additionalProperties": False}
        elif message["type"] in ("RECORD", "BATCH"):
            is_batch = message["type"] == "BATCH"
            for record in batch_records(message) if is_batch else [message["record"]]:
                validate(record, schemas[message["stream"]])
    return output


@pytest.mark.parametrize("name", SCHEMAS)
def test_is_a_json_schema(name):
    Draft7Validator.check_schema(SCHEMAS[name])


@pytest.mark.parametrize(
    "message",
    [
        {"type": "RECORD", "stream": "t"},
        {"type": "RECORD", "stream": "t", "record": {}, "x-sync": {"exact": {"day": 0}}},
        {"type": "STATE", "value": {"x-sync": {"version": 2, "run": "open"}}},
        {"type": "STATE", "value": {"bookmarks": {"t": {"plan": "0"}}}},
        {"type": "STATE", "value": {}, "x-sync": {"keys": [{"id": "t", "runs": ["1"]}]}},
    ],
)
def test_a_wrong_message_is_not_valid(message):
    with pytest.raises(ValidationError):
        validate(message, SCHEMAS["messages.json"])


def test_catalog(every_type):
    every_type.execute("CREATE VIEW names AS SELECT name FROM customers")
    catalog = json.loads(run("tap-mysql", "--url", every_type.url, "--discover").stdout)
    assert len(catalog["streams"]) == 4
    validate(catalog, SCHEMAS["catalog.json"])


def test_first_and_later_runs(every_type):
    every_type.execute("""
        CREATE TABLE pairs (day DATE, code CHAR(2), u TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP
          ON UPDATE CURRENT_TIMESTAMP, PRIMARY KEY (day, code));
        INSERT INTO pairs (day, code) VALUES ('2024-03-05', 'a')""")
    first = valid_sync(every_type, key="u,updated_at")
    later = valid_sync(every_type, state=last_state(first), key="u,updated_at")
    for hint in "exact", "indexes", "references", "continues_from", "from", "runs", "values":
        assert f'"{hint}":' in first + later


def test_a_run_that_compares(every_type):
    every_type.add_events(100)
    run("target-sqlite", "-d", "copy.db", stdin=valid_sync(every_type))
    state = json.loads(run("target-sqlite", "-d", "copy.db", "--print-state").stdout)
    validate(state, SCHEMAS["state.json"])
    every_type.execute("DELETE FROM events WHERE id = 50")
    assert '"changed":[3]' in valid_sync(every_type, state=state)


@pytest.mark.parametrize(
    ("settings", "sign"),
    [
        ({"tables": {"orders": {"replication_key": "id", "end_date": 2}}}, '"checkpoint":null'),
        ({"tables": {"orders": {"replication_key": "total"}}}, '"1234567890.12"'),
        ({"every": "1 h"}, '"skipped"'),
        ({"batch_config": {"storage": {"root": "b"}}}, '"none"'),
        ({"batch_config": {"storage": {"root": "b"}, "encoding": {"compression": "gzip"}}}, "gzip"),
    ],
)
def test_modes(every_type, settings, sign):
    first = valid_sync(every_type, **settings)
    assert sign in first + valid_sync(every_type, state=last_state(first), **settings)


def test_without_hints(every_type):
    assert "x-sync" not in valid_sync(every_type, hints=False)


def test_a_failed_run(shop):
    assert '"run":"failed"' in valid_sync(shop, tables={"orders": {"where": "nonsense"}}, exits=2)


def test_a_failed_run_of_one_snapshot(shop):
    tables = {"orders": {"where": "nonsense"}}
    assert '"hold":true' in valid_sync(shop, tables=tables, snapshot="run", exits=2)


def test_the_types_that_an_old_catalog_asks_for(every_type):
    old_tap = [python_tap("pipelinewise-tap-mysql"), "-c", saved("old.json", every_type.config)]
    catalog = saved("catalog.json", discover(old_tap, {"every_type": FULL_TABLE}))
    assert '"flag":true' in valid_sync(every_type, "--catalog", catalog)


def test_the_binlog(every_type):
    first = valid_sync(every_type, replication_method="LOG_BASED")
    every_type.execute("UPDATE every_type SET flag = 0; DELETE FROM orders WHERE id = 1")
    later = valid_sync(every_type, state=last_state(first), replication_method="LOG_BASED")
    assert '"tombstones":true' in later
    assert '"_sdc_deleted_at":"' in later
