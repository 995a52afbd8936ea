"""The readers yield each record of a file exactly once, in every supported dialect."""

import bz2
import csv
import gzip
import json
import lzma
import zipfile
from compression import zstd
from datetime import date
from pathlib import Path

import openpyxl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from spacy_srl.core.logging import log_once
from spacy_srl.readers.dispatch import Reader, Source
from tests.cli.helpers import write_content
from tests.helpers import import_or_skip

pytestmark = pytest.mark.slow

LEADING_QUOTATION = '"We won," she said.'
OPENING_QUOTATION = '"We tried hard.'
CLOSING_QUOTATION = 'And we won."'
FULL_QUOTATION = '"We won."'
SIMPLE_CSV = b"id,text\n1,She left.\n"


@pytest.fixture(autouse=True)
def use_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read_records(file_name, content=None, **options):
    """Read the records of `file_name`, after writing `content` to it unless that is None."""
    if content is not None:
        write_content(file_name, content)
    return list(Reader(**options).read_records(Source(Path(file_name), str(file_name))))


def read_rows(file_name, content=None, **options):
    """Return the error of each record, or else a tuple of its field values and its text."""
    records = read_records(file_name, content, **options)
    return [record.error or (*record.fields.values(), record.text) for record in records]


CELL_FRAGMENTS = ['"', '""', *",;\t|\n \\'", "text", "She left.", "1", "é🎉", "#"]
CELLS = st.lists(st.sampled_from(CELL_FRAGMENTS), max_size=6).map("".join) | st.text(
    st.characters(exclude_categories=["Cs", "Cc", "Cn"]), max_size=12
)
IDS = st.integers(-(10**9), 10**9).map(str) | CELLS.map("id {}.".format)
TABLES = st.lists(st.tuples(IDS, CELLS), min_size=1, max_size=6)


@given(
    TABLES,
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from([(0, 1), (1, 0), (1,)]),
)
@example([("1", "a\nb\tc")], "\t", csv.QUOTE_MINIMAL, "utf-8", (0, 1))
@example([("1", "Two\n2 more")], "\t", csv.QUOTE_MINIMAL, "utf-8", (0, 1))
@example([("1", "a|b"), ("2", "c")], "|", csv.QUOTE_MINIMAL, "utf-8", (1,))
@settings(max_examples=400)
def test_reader_reads_any_table_from_csv_writer(table, delimiter, quoting, encoding, column_order):
    with Path("a.csv").open("w", encoding=encoding, newline="") as file:
        writer = csv.writer(file, delimiter=delimiter, quoting=quoting)
        writer.writerows([row[i] for i in column_order] for row in [("id", "text"), *table])
    expected = table if len(column_order) > 1 else [(text,) for _, text in table if text.strip()]
    rows = read_rows("a.csv")
    if rows != expected:
        # A quoted cell is ambiguous only if it has several lines.
        assert len(rows) == 1 and "pass --quoted or --no-quoted" in rows[0]
        assert any("\n" in cell for row in table for cell in row)
        assert read_rows("a.csv", quoted=True) == expected


PANDAS_WRITERS = {
    "a.csv": lambda frame, name: frame.to_csv(name, index=False),
    "a.csv.gz": lambda frame, name: frame.set_index("id").to_csv(name),
    "a.tsv": lambda frame, name: frame.to_csv(name, sep="\t"),
    "a.txt": lambda frame, name: frame.to_csv(name, sep="\t", index=False, encoding="utf-16"),
    "a.jsonl": lambda frame, name: frame.to_json(name, orient="records", lines=True),
    "a.json": lambda frame, name: frame.to_json(name, orient="records", indent=1),
    "columns.json": lambda frame, name: frame.to_json(name),
    **{
        f"{orient}.json": lambda frame, name, orient=orient: frame.to_json(name, orient=orient)
        for orient in ("split", "table", "index")
    },
    "split_without_index.json": lambda frame, name: frame.to_json(
        name, orient="split", index=False, indent=1
    ),
    "a.xlsx": lambda frame, name: frame.to_excel(name, index=False, engine="openpyxl"),
    "a.parquet": lambda frame, name: frame.set_index("id").to_parquet(name),
}


@pytest.mark.parametrize("file_name", PANDAS_WRITERS)
@given(table=TABLES)
@settings(max_examples=30)
def test_reader_reads_any_table_from_pandas(file_name, table):
    pandas = import_or_skip("pandas")
    import_or_skip("pyarrow")
    if file_name == "a.xlsx":
        # openpyxl saves text that starts with "=" as a formula, and does not mark whitespace-only
        # text as significant.
        table = [(id_, text.lstrip("=") if text.strip("= \t\n") else "") for id_, text in table]
    PANDAS_WRITERS[file_name](pandas.DataFrame(table, columns=["id", "text"]), file_name)
    records = read_records(file_name)
    if "--no-quoted" in records[0].error:
        assert any("\n" in cell for row in table for cell in row)
        records = read_records(file_name, quoted=True)
    actual = [(record.fields.get("id"), record.text, record.error) for record in records]
    assert actual == [(*row, "") for row in table]


@pytest.mark.parametrize(
    "texts",
    [
        [LEADING_QUOTATION],
        [OPENING_QUOTATION, "Yes.", CLOSING_QUOTATION, LEADING_QUOTATION, FULL_QUOTATION],
        [FULL_QUOTATION, 'A 5" pipe'],
        [OPENING_QUOTATION, "Yes."],
    ],
)
def test_reader_preserves_quotation_marks_in_unquoted_file(texts):
    table = [(str(index), text) for index, text in enumerate(texts)]
    id_first = "id\ttext\n" + "".join(f"{id_}\t{text}\n" for id_, text in table)
    text_first = "text\tid\n" + "".join(f"{text}\t{id_}\n" for id_, text in table)
    assert read_rows("a.tsv", id_first) == table
    assert read_rows("a.tsv", text_first) == table
    assert read_rows("a.csv", "\n".join(["text", *texts])) == [(text,) for text in texts]


def test_reader_treats_unnecessary_quoting_as_text():
    rows = read_rows("a.tsv", f"id\ttext\n1\t{FULL_QUOTATION}\n2\tNo.\n")
    assert rows == [("1", FULL_QUOTATION), ("2", "No.")]
    rows = read_rows("a.tsv", 'id\ttext\n1\t"Yes, no"\n2\tWell, no.\n')
    assert rows == [("1", '"Yes, no"'), ("2", "Well, no.")]
    rows = read_rows("a.tsv", 'title\ttext\n"Emma"\tYes.\nNone\tNo.\n')
    assert rows == [('"Emma"', "Yes."), ("None", "No.")]


@pytest.mark.parametrize(
    "content",
    [
        'id\ttext\n1\t"Yes, no"\n2\tNo.\n',
        'id\ttext\n1\t"We won."\n2\t"We lost."\n',
        'id|text\r\n1|"We won."\r\n',
        'text\n"Yes, no"\nNo.\n',
    ],
)
def test_reader_with_ambiguous_enclosed_cells_requires_quoted_option(content):
    (error,) = read_rows("a.tsv", content)
    assert "line 2" in error and "--no-quoted" in error
    assert read_rows("a.tsv", quoted=False)[0][-1].startswith('"')
    assert '"' not in read_rows("a.tsv", quoted=True)[0][-1]


@pytest.mark.parametrize(
    "content",
    ['id\ttext\r\n1\t"Yes, no"\r\n2\tNo.\r\n', "id\ttext\n" + '1\t"Yes, no"\n' * 10],
    ids=["spreadsheet_export", "many_rows"],
)
def test_reader_reports_that_it_assumed_quoting(content, capsys):
    log_once.cache_clear()
    assert read_rows("a.tsv", content)[0] == ("1", "Yes, no")
    assert "--no-quoted" in capsys.readouterr().err


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("last_text", ["No.", FULL_QUOTATION])
@pytest.mark.parametrize(
    "template", ["{0},{1}", "{1},{0}", "doc-{0},{1},news", "Ann,{0},{1}", "{1}"]
)
def test_reader_does_not_merge_rows_inside_quotation(delimiter, template, last_text):
    texts = [OPENING_QUOTATION, "Yes.", CLOSING_QUOTATION, last_text]
    lines = [template.format(*row) for row in [("id", "text"), *enumerate(texts)]]
    (error,) = read_rows("a.csv", "\n".join(lines).replace(",", delimiter))
    assert "open in line 2 and close in line 4" in error
    assert [record.text for record in read_records("a.csv", quoted=False)] == texts


def test_reader_reads_multiline_cell_with_punctuation():
    text = "She left.\nIn 2020, he stayed."
    assert read_rows("a.csv", f'id,text\n1,"{text}"\n2,No.\n') == [("1", text), ("2", "No.")]


def test_reader_with_ambiguous_quoting_requires_quoted_option():
    (error,) = read_rows("a.tsv", f"id\ttext\n1\t{OPENING_QUOTATION}\n2\t{CLOSING_QUOTATION}\n")
    assert "--no-quoted" in error
    assert read_rows("a.tsv", quoted=False) == [("1", OPENING_QUOTATION), ("2", CLOSING_QUOTATION)]
    assert read_rows("a.tsv", quoted=True) == [("1", "We tried hard.\n2\tAnd we won.")]


@pytest.mark.parametrize(
    ("file_name", "content"),
    [
        ("a.csv", b"Survey of 2024\n" + SIMPLE_CSV),
        ("a.csv", b'Survey,\n"Made on May 3, 2024",\n,\n' + SIMPLE_CSV),
        ("a.csv", b"Made by,Ann\n\n" + SIMPLE_CSV),
        ("a.csv", b'id, text\n1, "She left."\n'),
        ("a.csv", b'"Case\nnumber",text\n1,She left.\n'),
        ("a.csv", b"id,text,\n1,She left.,\n"),
        ("a.csv.gz", gzip.compress(SIMPLE_CSV, mtime=0)),
        ("a.csv.bz2", bz2.compress(SIMPLE_CSV)),
        ("a.csv.zst", zstd.compress(SIMPLE_CSV)),
        ("a.csv.xz", lzma.compress(SIMPLE_CSV)),
        ("a.txt", "Survey\t\r\nid\ttext\r\n1\tShe left.\r\n".encode("utf-16")),
        ("a.json", b'[{"id": "1", "text": "She left."}]'),
        ("a.json", b'{\n "id": "1",\n "text": "She left."\n}'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_reader_reads_common_file_layouts(file_name, content):
    assert read_rows(file_name, content) == [("1", "She left.")]


def test_reader_does_not_detect_data_row_as_header():
    (error,) = read_rows("a.csv", "id,type,body\n1,text,She left.\n2,text,He left.\n")
    assert "no column named 'text' among 'id', 'type', 'body'" in error


def test_reader_does_not_detect_prose_with_tabs_as_table():
    text = "Text\nShe left.\tHe stayed."
    assert read_records("a.txt", text)[0].text == text


def test_reader_renames_duplicate_and_unnamed_columns():
    (record,) = read_records("a.csv", "id,id_3,id,,text\na,b,c,d,Hi\n")
    assert record.fields == {"id": "a", "id_3": "b", "id_3_3": "c", "column_4": "d"}


def test_reader_replaces_lone_surrogates():
    content = '{"id": "\\udc00", "text": "Go \\ud83d now \\ud83c\\udf89"}'
    assert read_rows("a.jsonl", content) == [("\ufffd", "Go \ufffd now 🎉")]


@pytest.mark.parametrize(
    ("file_name", "missing_byte_count", "message"),
    [("a.jsonl.gz", 8, "truncated"), ("a.json", 3, "not JSON")],
)
def test_reader_reports_truncated_file(file_name, missing_byte_count, message):
    content = json.dumps([{"text": "Hi"}]).encode()
    content = gzip.compress(content) if file_name.endswith(".gz") else content
    assert message in read_rows(file_name, content[:-missing_byte_count])[-1]


def write_workbook(rows_by_title, hidden_states=None, stray_cell=None):
    workbook = openpyxl.Workbook()
    for title, rows in rows_by_title.items():
        sheet = workbook.create_sheet(title)
        sheet.sheet_state = (hidden_states or {}).get(title, "visible")
        for row in rows:
            sheet.append(row)
    if stray_cell:
        workbook["May"][stray_cell] = "x"
    workbook.save("a.xlsx")


def test_reader_reads_workbook_sheets_with_text_column(capsys):
    write_workbook({
        "May": [["Survey"], [], ["id", "Text"], [-5, "She left."], [], [2.5, 7]],
        "Notes": [["Ask Ann."]],
        "June": [["text", "id"], ["He left.", None]],
    })  # fmt: skip
    assert read_rows("a.xlsx") == [
        (-5, "May", "She left."),
        (2.5, "May", "7"),
        (None, "June", "He left."),
    ]
    assert "'Notes'" in capsys.readouterr().err
    assert read_records("a.xlsx")[0].location == "a.xlsx:May row 4"
    assert "not a readable workbook" in read_rows("a.xlsx", "id,text")[0]


@pytest.mark.parametrize("stray_cell", [None, "XFD1048576"])
def test_reader_skips_hidden_sheets_and_preserves_error_cells(stray_cell, capsys):
    """With `stray_cell`, the sheet spans 17 billion cells, which calamine cannot allocate."""
    log_once.cache_clear()
    day, secret_rows = date(2024, 5, 3), [["text"], ["He was fired."]]
    rows = [["id", "text"], [day, "She left."], ["#N/A", "He left."], [3, "#NAME?"]]
    hidden_states = {"Staff": "hidden", "Pay": "veryHidden"}
    write_workbook(
        {"May": rows, "Staff": secret_rows, "Pay": secret_rows}, hidden_states, stray_cell
    )
    assert read_rows("a.xlsx") == [
        (day, "She left."),
        ("#N/A", "He left."),
        "the text cell has the spreadsheet error #NAME?",
        *([(None, "x", "")] if stray_cell else []),
    ]
    stderr = capsys.readouterr().err
    assert "hidden sheet 'Staff'" in stderr and "hidden sheet 'Pay'" in stderr


def write_ods(last_row_content):
    """Write a sheet whose empty cells repeat to the last row, as in LibreOffice."""
    names = ("office", "table", "text")
    namespaces = (f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in names)
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    empty_cells = '<table:table-cell table:number-columns-repeated="40"/>'
    rows = [
        (1, cell.format("text")),
        (1, cell.format("She left.") + empty_cells),
        (1_048_573, empty_cells),
        (1, empty_cells + (last_row_content and cell.format(last_row_content))),
    ]
    row = '<table:table-row table:number-rows-repeated="{}">{}</table:table-row>'
    with zipfile.ZipFile("a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {' '.join(namespaces)}><office:body><office:spreadsheet>"
            f'<table:table table:name="May">{"".join(row.format(*values) for values in rows)}'
            "</table:table></office:spreadsheet></office:body></office:document-content>",
        )


def test_reader_rejects_ods_sheet_only_if_distant_cell_has_value():
    write_ods("")
    assert read_rows("a.ods") == [("She left.",)]
    write_ods("x")
    assert "'May' has values as far as row 1,048,576 and column 41" in read_rows("a.ods")[0]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("lines", [False, True])
def test_plain_text_offset_indexes_file(newline, lines):
    content = "\ufeff\n  Zoë left. 🎉\nHe stayed. \n \n\nIt shall:\n\n- pay;\n\n- go.\n\nZoë left."
    records = read_records("a.txt", content.replace("\n", newline), lines=lines)
    file_text = Path("a.txt").read_text(encoding="utf-8-sig")
    offsets = [record.fields["offset"] for record in records]
    assert len(offsets) == (6 if lines else 3) and offsets[-1] == len(file_text) - 9
    for record, offset in zip(records, offsets, strict=True):
        assert file_text[offset : offset + len(record.text)] == record.text


@pytest.mark.parametrize(
    ("file_name", "content", "format_name"),
    [
        ("a.pdf", b"%PDF-1.7\n\xe2\xe3", "PDF"),
        ("download", b"%PDF-1.7\n\xe2\xe3", "PDF"),
        ("a.docx", b"PK\x03\x04\x14\x00", "Word"),
        ("a.html", b"<p>She left.</p>", "HTML"),
        ("a.txt", b"\n<!DOCTYPE html><p>She left.</p>", "HTML"),
    ],
)
def test_reader_error_names_unsupported_format(file_name, content, format_name):
    (error,) = read_rows(file_name, content)
    assert format_name in error and ".txt" in error and "encoding" not in error


@pytest.mark.parametrize(
    ("encoding", "prefix"),
    [("utf-8", ""), ("utf-8", "\ufeff"), ("utf-16-le", "\ufeff"), ("utf-16-be", "\ufeff")],
)
def test_reader_decodes_by_byte_order_mark(encoding, prefix):
    content = f"{prefix}id,text\r\n1,Zoë left.\r\n".encode(encoding)
    assert read_rows("a.csv", content) == [("1", "Zoë left.")]


@pytest.mark.parametrize(
    ("file_name", "content", "message"),
    [
        ("a.csv.zst", zstd.compress(SIMPLE_CSV)[:-3], "compressed file"),
        ("a.csv.zst", SIMPLE_CSV, "compressed file"),
        ("a.txt", zstd.compress(SIMPLE_CSV), "Zstandard"),
    ],
    ids=["truncated", "uncompressed", "wrong_suffix"],
)
def test_reader_reports_invalid_zstandard_file(file_name, content, message):
    assert message in read_rows(file_name, content)[-1]
