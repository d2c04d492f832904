"""The two libraries of data frames. Each is imported only when a frame is asked for."""

import json
import shlex
import sys
from importlib.util import find_spec
from io import BytesIO
from typing import TYPE_CHECKING, Protocol, TypeVar

if TYPE_CHECKING:
    import pandas
    import polars

Frame_co = TypeVar("Frame_co", covariant=True)
Schema = dict[str, type[str] | type[float]]
Rows = list[tuple[str | float | None, ...]]


class Frames(Protocol[Frame_co]):
    def read(self, parquet: bytes) -> Frame_co: ...
    def units(self, parquet: bytes) -> dict[str, str]: ...
    def build(self, schema: Schema, rows: Rows) -> Frame_co: ...


def _require(*packages: str) -> None:
    if not all(map(find_spec, packages)):
        install = shlex.join([sys.executable, "-m", "pip", "install", *packages])
        raise ModuleNotFoundError(
            f"these frames need {' and '.join(packages)}: run `{install}`, or choose the other "
            'library with `stiction.run(..., frames="pandas")` or `frames="polars"`'
        )


class Pandas:
    def read(self, parquet: bytes) -> "pandas.DataFrame":
        _require("pandas", "pyarrow")
        import pandas

        return pandas.read_parquet(BytesIO(parquet), engine="pyarrow")

    def units(self, parquet: bytes) -> dict[str, str]:
        _require("pandas", "pyarrow")
        import pyarrow.parquet

        return dict(json.loads(pyarrow.parquet.read_metadata(BytesIO(parquet)).metadata[b"units"]))

    def build(self, schema: Schema, rows: Rows) -> "pandas.DataFrame":
        _require("pandas", "pyarrow")
        import pandas

        return pandas.DataFrame(rows, columns=list(schema)).astype(schema)


class Polars:
    def read(self, parquet: bytes) -> "polars.DataFrame":
        _require("polars")
        import polars

        return polars.read_parquet(parquet)

    def units(self, parquet: bytes) -> dict[str, str]:
        _require("polars")
        import polars

        return dict(json.loads(polars.read_parquet_metadata(BytesIO(parquet))["units"]))

    def build(self, schema: Schema, rows: Rows) -> "polars.DataFrame":
        _require("polars")
        import polars

        return polars.DataFrame(rows, schema=schema, orient="row")
