import duckdb
import pytest

from agentscroll import History

COUNTS = ("input", "cache_read", "cache_write", "output")


@pytest.mark.parametrize("name", ["sessions", "messages", "tool_calls", "usage", "file_edits"])
def test_an_empty_table_has_the_same_types(history, tmp_path, name):
    full, empty = (getattr(it.tables(), name) for it in (history, History(tmp_path)))
    assert len(full) == len(full.to_pandas()) == len(full.to_polars()) > len(empty) == 0
    assert full.to_arrow().schema == empty.to_arrow().schema
    assert full.to_polars().schema == empty.to_polars().schema
    assert dict(full.to_pandas().dtypes) == dict(empty.to_pandas().dtypes)
    assert not any(it == "object" for it in full.to_pandas().dtypes)


def test_every_library_sums_to_the_scan(history):
    usage, totals = history.tables().usage, history.scan().usage
    for name in COUNTS:
        [(in_duckdb,)] = duckdb.sql(f"select sum({name}) from usage").fetchall()
        sums = {usage.to_pandas()[name].sum(), usage.to_polars()[name].sum(), in_duckdb}
        assert sums == {getattr(totals, name)}
    assert str(usage.to_pandas().timestamp.dt.tz) == "UTC"


def test_prices_override_the_built_in_ones(history):
    row = next(it for it in history.tables().usage.to_arrow().to_pylist() if it["model"])
    prices = {row["model"]: {"input_cost_per_token": 0, "output_cost_per_token": 1}}
    [group] = (
        it for it in history.usage(by="model", prices=prices).groups if it.key == row["model"]
    )
    assert group.estimated_cost == group.usage.output > 0
    usage = history.tables(prices=prices).usage.to_pandas()
    assert usage[usage.model == row["model"]].estimated_cost.sum() == group.usage.output
