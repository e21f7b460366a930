# pytester unloads what an inner run imports, and these cannot be loaded twice.
import openpyxl  # noqa: F401
import pyarrow.parquet  # noqa: F401
