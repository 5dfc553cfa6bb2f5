"""The Python taps feed target-sqlite, and tap-mysql can then take their place."""

import json

import pytest
from environments import bin_folder
from support import (
    FULL_TABLE,
    HERE,
    LOG_BASED,
    copied_tables,
    copy,
    discover,
    incremental,
    load,
    python_tap,
    records_in,
    run,
    saved,
)

TAPS = ["pipelinewise-tap-mysql", "singer-tap-mysql", "meltanolabs-tap-mysql"]
METHODS = {"customers": incremental("updated_at"), "orders": FULL_TABLE}
CHANGES = """UPDATE customers SET name = 'new' WHERE id = 1;
             INSERT INTO customers (id) VALUES (4);
             UPDATE orders SET total = 0.07 WHERE id = 1"""


def set_up(name, source, methods):
    """Saves the tap's config and catalog, and returns the flags that name them."""
    own_settings = {
        "pipelinewise-tap-mysql": {"filter_dbs": "shop", "engine": "mariadb"},
        "singer-tap-mysql": {"filter_dbs": "shop", "port": str(source.config["port"])},
        "meltanolabs-tap-mysql": {"filter_schemas": ["shop"], "database": "shop"},
    }
    flags = ["--config", saved("tap.json", source.config | own_settings[name])]
    catalog = discover([python_tap(name), *flags], methods)
    return [*flags, "--catalog", saved("catalog.json", catalog)]


def assert_copied(name, source):
    prefix = "" if name == "singer-tap-mysql" else "shop_"
    assert copied_tables() == [prefix + table for table in METHODS]
    for table in METHODS:
        source.assert_copied(table, prefix + table)


@pytest.mark.slow
@pytest.mark.parametrize("name", TAPS)
def test_feeds_our_target(name, shop):
    tap = [python_tap(name), *set_up(name, shop, METHODS)]
    state = load(run(*tap).stdout)
    assert_copied(name, shop)

    shop.execute(CHANGES)
    load(run(*tap, "--state", saved("state.json", state)).stdout)
    assert_copied(name, shop)


@pytest.mark.parametrize("name", TAPS)
def test_our_tap_carries_on_with_its_config_catalog_and_state(name, shop):
    flags = set_up(name, shop, METHODS)
    state = load(run(python_tap(name), *flags).stdout)

    shop.execute(CHANGES)
    messages = run("tap-mysql", *flags, "--state", saved("state.json", state)).stdout
    assert {row["id"] for row in records_in(messages) if "name" in row} == {1, 3, 4}
    load(messages)
    assert_copied(name, shop)


@pytest.mark.parametrize("name", TAPS[:2])
def test_activate_version_removes_rows_that_left_the_source(name, shop):
    tap = [python_tap(name), *set_up(name, shop, METHODS)]
    state = load(run(*tap).stdout)
    shop.execute("DELETE FROM orders WHERE id = 2")
    hard_delete = ["-c", saved("target.json", {"hard_delete": True})]
    load(run(*tap, "--state", saved("state.json", state)).stdout, *hard_delete)
    assert_copied(name, shop)


@pytest.mark.parametrize("reader", ["pipelinewise", "ours"])
def test_the_binlog_position_of_pipelinewise(reader, shop):
    flags = set_up(TAPS[0], shop, {"orders": LOG_BASED})
    state = load(run(python_tap(TAPS[0]), *flags).stdout)

    shop.execute("UPDATE orders SET total = 0.07 WHERE id = 1; DELETE FROM orders WHERE id = 2")
    tap = "tap-mysql" if reader == "ours" else python_tap(TAPS[0])
    messages = run(tap, *flags, "--state", saved("state.json", state)).stdout
    assert [row["id"] for row in records_in(messages)] == [1, 2]
    load(messages)
    if reader == "ours":
        shop.assert_copied("orders")
    else:
        shop.assert_copied("orders", where="_sdc_deleted_at IS NULL")
        assert copy("SELECT id FROM shop_orders WHERE _sdc_deleted_at IS NOT NULL") == [(2,)]


def test_values_that_contradict_the_schema_of_pipelinewise(every_type):
    flags = set_up(TAPS[0], every_type, {"every_type": FULL_TABLE})
    load(run(python_tap(TAPS[0]), *flags).stdout)
    columns = "big, price, price__exact, document ->> '$.k[1]'"
    price = "1234567890123456789012345678.0123456789"
    assert copy(f"SELECT {columns} FROM shop_every_type WHERE id = 1") == [
        ("18446744073709551615", float(price), price, 2)
    ]
    assert copy("SELECT day FROM shop_every_type WHERE id = 3") == [("0000-00-00",)]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        pytest.param({}, "RECORD", marks=pytest.mark.slow),
        pytest.param(
            {"emit_activate_version_messages": True}, "ACTIVATE_VERSION", marks=pytest.mark.slow
        ),
        ({"batch_config": {"encoding": {"format": "jsonl", "compression": "gzip"}}}, "BATCH"),
    ],
)
def test_a_tap_built_on_singer_sdk(shop, settings, message, tmp_path):
    if message == "BATCH":
        settings["batch_config"]["storage"] = {"root": tmp_path.as_uri()}
    config = {"sqlalchemy_url": shop.url.replace("mysql:", "mysql+pymysql:"), **settings}
    tap = [bin_folder("singer-sdk") / "python", HERE / "sdk_tap.py"]
    tap += ["--config", saved("tap.json", config)]
    tap += ["--catalog", saved("catalog.json", discover(tap, METHODS))]
    messages = run(*tap).stdout
    assert message in {json.loads(line)["type"] for line in messages.splitlines()}
    state = load(messages)
    assert_copied("sdk", shop)

    shop.execute(CHANGES)
    load(run(*tap, "--state", saved("state.json", state)).stdout)
    assert_copied("sdk", shop)
