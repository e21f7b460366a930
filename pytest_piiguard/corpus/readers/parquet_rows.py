"""The rows of a Parquet file. A row's number stands for its line."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ...errors import CorpusError, install_command
from . import limits
from .files import read_start
from .records import Row

# Few, because a value that the file stores once is copied into each row.
_BATCH_ROWS = 16


def is_parquet(path: Path) -> bool:
    return read_start(path, 4) == b"PAR1"


def parquet_rows(path: Path, columns: Sequence[str] | None = None) -> Iterator[Row]:
    """A null reads as the empty cell of a CSV file does. Those `columns` that the file lacks are left out."""
    try:
        import pyarrow
        from pyarrow import parquet
    except ImportError:
        raise CorpusError(f"{path}: Parquet needs pyarrow: {install_command('parquet')}") from None
    packed = path.stat().st_size
    too_large = CorpusError(f"{path}: the Parquet data {limits.too_packed(packed)}")
    number = unpacked = 0
    try:
        with parquet.ParquetFile(path) as file:
            names = file.schema_arrow.names
            if len(set(names)) < len(names):
                raise CorpusError(f"{path}: two columns have the same name")
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            if not columns and sum(one.total_byte_size for one in groups) > limits.unpacked_bytes(packed):
                raise too_large
            present = columns and [column for column in columns if column in names]
            for batch in file.iter_batches(_BATCH_ROWS, columns=present):
                unpacked += batch.nbytes
                if unpacked > limits.unpacked_bytes(packed):
                    raise too_large
                for row in batch.to_pylist():
                    number += 1
                    yield number, {name: "" if cell is None else cell for name, cell in row.items()}
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise CorpusError(f"{path}: not Parquet, damaged or cut short ({type(error).__name__})") from None
