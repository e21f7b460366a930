# pytester unloads what an inner run imports, and pyarrow cannot be loaded twice.
import pyarrow.parquet  # noqa: F401
