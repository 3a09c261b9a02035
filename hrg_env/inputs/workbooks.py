"""The cells of a workbook's sheets, as text."""

import re
import warnings
import zlib
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import BadZipFile, ZipFile, is_zipfile

from hrg_env.errors import InputError

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_BINARY = (".xlsb", ".xls")
_EXCEL_ERROR = re.compile(rb"""(<(?:\w+:)?c\s[^<>]*?\bt=)["']e["']""")
_ODS_ERROR = re.compile(rb'office:string-value=""(?=[^<>]*"error")|calcext:value-type="error"')


def filled_sheets(path: Path) -> dict[str, "CalamineSheet"]:
    """The workbook's sheets that hold something, by name."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        is_xml = path.suffix.lower() not in _BINARY and is_zipfile(path)
        with CalamineWorkbook.from_object(_errors_as_text(path) if is_xml else path) as workbook:
            sheets = {name: _sheet(workbook, name) for name in workbook.sheet_names}
    except (CalamineError, BadZipFile, zlib.error) as error:
        raise InputError(f"it cannot be read as a workbook: {error}.") from None
    return {name: sheet for name, sheet in sheets.items() if sheet.height}


def _sheet(workbook: "CalamineWorkbook", name: str) -> "CalamineSheet":
    from python_calamine import MergedCellsNotSupported

    try:
        return workbook.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # the content is ODS, whatever the file's name
        return workbook.get_sheet_by_name(name, load_merged_cells=False)


def _merged_ranges(sheet: "CalamineSheet") -> list[tuple[tuple[int, int], tuple[int, int]]]:
    """The first and the last cell of each merged range. Calamine cannot find them in ODS."""
    from python_calamine import MergedCellsNotSupported

    try:
        return sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        return []


def _errors_as_text(path: Path) -> BytesIO:
    """A copy of the workbook in which `#N/A` is text, as calamine gives an error cell as empty."""
    copy = BytesIO()
    with ZipFile(path) as original, ZipFile(copy, "w") as changed:
        for name in original.namelist():
            content = _EXCEL_ERROR.sub(rb'\1"str"', original.read(name))
            changed.writestr(name, _ODS_ERROR.sub(b"", content))
    copy.seek(0)
    return copy


def numbered_rows(sheet: "CalamineSheet", path: Path) -> list[tuple[int, list[str]]]:
    """Each row's number, from 1, and its cells. `path` is the sheet's workbook."""
    top, left = sheet.start or (0, 0)
    rows = [[_text(value) for value in values] for values in sheet.to_python()]
    # A cell that is merged over several rows is stored in the first alone, but holds for each.
    for (first, column), (last, _) in _merged_ranges(sheet):
        if 0 <= first - top < len(rows) and 0 <= column - left < len(rows[0]):
            for cells in rows[first - top : last - top + 1]:
                cells[column - left] = rows[first - top][column - left]
    if path.suffix.lower() in _BINARY and any("" in cells for cells in rows):
        warnings.warn(
            f"{path} has empty cells, and in this format an error such as #N/A looks empty too. "
            "If it may have errors, save it as .xlsx.",
            stacklevel=2,
        )
    return list(enumerate(rows, top + 1))


def _text(value: object) -> str:
    """A workbook stores 3 as 3.0."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
