"""A Parquet table is what pyarrow reads of it."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest

from tests.io.support import cells_of, to_score, to_train
from woeflow import WoeflowError, read_table
from woeflow.dataset.schema import Feature

AGE = (Feature("age", "number"),)


def save_parts(folder, *names):
    for age, name in enumerate(names):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table({"age": [age]}), folder / name)


def test_a_folder_is_read_as_pyarrow_reads_it(tmp_path):
    live = ["region=a%20b/part-0", "region=__HIVE_DEFAULT_PARTITION__/0.parquet", "region=001/part-1.snappy"]
    save_parts(tmp_path, *live, "_temporary/0/part.parquet", "region=001/.part.parquet", "_old.parquet")
    (tmp_path / "_SUCCESS").touch()
    expected = ds.dataset(tmp_path, partitioning="hive").to_table().to_pydict()
    assert cells_of(to_train(tmp_path)) == expected == {"age": [2, 1, 0], "region": ["001", None, "a b"]}


@pytest.mark.parametrize(
    ("log", "kind"), [("_delta_log/0.json", "Delta"), (".hoodie/x", "Hudi"), ("metadata/v1.metadata.json", "Iceberg")]
)
@pytest.mark.parametrize("inner", ["", "data", "data/region=1"])
def test_a_table_with_a_log_is_refused(tmp_path, log, kind, inner):
    save_parts(tmp_path, "data/region=1/0.parquet", log)
    with pytest.raises(WoeflowError, match=kind):
        read_table(tmp_path / inner)


def test_only_a_named_index_is_a_column(tmp_path):
    loans, path = pd.DataFrame({"age": [30, 40, 50]}), tmp_path / "loans.parquet"
    loans.iloc[[2, 0, 1]].to_parquet(path)
    assert cells_of(to_train(path)) == {"age": [50, 30, 40]}
    for index in (pd.Index([7, 3, 4], name="loan_id"), pd.RangeIndex(10, 16, 2, name="loan_id")):
        loans.set_axis(index).to_parquet(path)
        assert cells_of(to_train(path))["loan_id"] == index.tolist()


@pytest.mark.parametrize("kind", [pa.binary(), pa.large_binary(), pa.binary(4)])
@pytest.mark.parametrize(("last", "text"), [(b"home", "home"), (b"\xff\0\0\0", "bytes ff000000")])
def test_text_stored_as_bytes_is_text(tmp_path, kind, last, text):
    pq.write_table(pa.table({"purpose": pa.array(["clé".encode(), None, last], kind)}), tmp_path / "loans.parquet")
    assert cells_of(to_train(tmp_path / "loans.parquet"))["purpose"] == ["clé", None, text]


def test_a_huge_column_is_not_read_for_scoring_and_is_refused_for_training(tmp_path):
    notes = pa.DictionaryArray.from_arrays(np.zeros(50_000, np.int32), ["x" * 99_000])
    pq.write_table(pa.table({"Age": np.ones(50_000), "notes": notes}), tmp_path / "loans.parquet", store_schema=False)
    assert list(cells_of(to_score(tmp_path / "loans.parquet", AGE))) == ["Age"]
    with pytest.raises(WoeflowError, match=r"limit.*'notes'"):
        read_table(tmp_path / "loans.parquet")


def test_a_page_that_fails_its_checksum_is_refused(tmp_path):
    file = tmp_path / "loans.parquet"
    options = {"compression": "none", "use_dictionary": False, "write_statistics": False, "write_page_checksum": True}
    pq.write_table(pa.table({"age": [30.0, 41.0]}), file, **options)
    file.write_bytes(file.read_bytes().replace(np.float64(41).tobytes(), np.float64(42).tobytes()))
    with pytest.raises(WoeflowError, match="damaged"):
        read_table(file)
