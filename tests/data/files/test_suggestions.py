"""Every option that an error or a note suggests must solve the problem and lead to a tree."""

import json
from functools import partial

import pytest

from id3.core.options import Options
from id3.data.files.column_choices import ColumnChoices
from id3.data.files.read_options import ReadOptions
from id3.data.files.source import Source
from id3.data.files.training_table import read_training_table
from id3.engines.files import fit_files
from id3.model.outline.distinctions import encode_table
from id3.support.errors import InputError, Message, Suggestion
from tests.data.files.test_formats import PLAY, as_xlsx
from tests.helpers import ROOT


def table(header, *columns):
    """Return the bytes of a CSV file with the given header line and columns."""
    return "\n".join([header, *(",".join(map(str, row)) for row in zip(*columns))]).encode()


ROWS = range(240)
KIND, CLASS = [f"k{i % 3}" for i in ROWS], ["pq"[i % 2] for i in ROWS]
NAMES = [chr(0x4E00 + i // 4) for i in ROWS]
FILES = {
    "no header": b"sun,hot,no\nsun,cold,yes\nrain,hot,no\n",
    "no header, and a value twice": b"yes,yes,p\nno,yes,q\nyes,no,p\n",
    "first row twice": b"sun,p\nsun,p\nrain,q\n",
    "duplicate names": b"a,a,y\nu,v,p\nw,x,q\n",
    "letterhead": b"From,Ann\nTo,Bo\nsize,hue,y\nbig,red,p\nwee,tan,q\n",
    "padded letterhead": b"From,Ann,,\nsize,hue,cut,y\nbig,red,oval,p\nwee,tan,flat,q\n",
    "counts above the rows": b"3,2\nsun,hot,no\nsun,cold,yes\nrain,hot,no\n",
    "unnamed columns": b"a,,y,\nu,1,p,see\nv,2,q,\nu,3,p,\n",
    "units": table("h,y\ncm,type", [150.5 + i for i in ROWS], CLASS),
    "totals": table("a,y", KIND, CLASS) + b"\nTotal,240",
    "ditto marks": b'a,b,y\nx,red,p\nz,",q\nw,",q\nx,tan,q\n',
    "capitals": table("a,y", ["aa", "Aa", "AA"] * 80, CLASS),
    "close numbers": table("a,k,y", range(201, 213), KIND, CLASS),
    "serial numbers": table("a,k,y", ROWS, KIND, CLASS),
    "only serial numbers": table("a,b,y", ROWS, [f"r{i}" for i in ROWS], CLASS),
    "only names": table("surname,name,y", NAMES, NAMES[::-1], CLASS),
    "surnames": table("surname,k,y", NAMES, KIND, CLASS),
    "row labels": table(",k,y", ROWS, KIND, CLASS),
    "class first": table("class,k,y", CLASS, KIND, CLASS[::-1]),
    "class first, measurement last": table("class,k,t", CLASS, KIND, [i / 7 for i in ROWS]),
    "measurement called target": table("target,k,y", [i / 7 for i in ROWS], KIND, CLASS),
    "counts as the class": table("k,months", KIND, [i % 72 for i in ROWS]),
    "dates as the class": table("k,y", KIND, [f"2024-03-{i % 28 + 1:02}" for i in ROWS]),
    "remarks as the class": table("k,y", KIND, [f"rang back at desk {i // 3}" for i in ROWS]),
    "a word among numbers": table("a,y", ["few", *(i / 7 for i in ROWS)], CLASS),
    "doubtful marks": b"a;y\n1.200;p\n9.500;q\n",
    "doubtful dates": b"a,y\n1/2/2024,p\n3/2/2024,q\n",
    "a note beside a sheet": as_xlsx(PLAY, F9="check"),
    "remarks apart": as_xlsx(PLAY, H1="Notes", H2="ask Ann"),
    "formulas": as_xlsx(PLAY, B3="=1+1"),
}
for path in sorted((ROOT / "tests/readings").glob("*/case.json")):
    case = json.loads(path.read_text(encoding="utf-8"))
    if "options" not in case and "max_mb" not in case:
        FILES[path.parent.name] = (path.parent / case["file"]).read_bytes()


def in_memory(path, choices, reading):
    """Read and encode a file in memory, and return the notes."""
    read = read_training_table(Source.of_path(path), choices, reading)
    return [*read.notes, *encode_table(read, Options()).notes]


def streamed(path, choices, reading):
    """Fit a file by streaming it, and return the notes."""
    return fit_files(str(path), choices, reading, Options(), "1GB", lambda schema: None)[1]


def attempt(read, suggestions):
    """Read with the suggested options, and return the error message or None, and all messages."""
    given = {ColumnChoices: {}, ReadOptions: {}}
    for option, value in suggestions:
        group = next(each for each in given if option in each.declared())
        if isinstance(group.declared()[option].default, tuple):
            value = (*given[group].get(option, ()), value)
        given[group][option] = value
    try:
        return None, Message(*read(*(group(**given[group]) for group in given)))
    except InputError as error:
        return error.message, error.message


def complete_suggestions(message):
    """Return the suggestions in a message that give a value for their option."""
    return [suggestion for suggestion in message.suggestions if suggestion.value is not ...]


def leads_to_a_tree(read, suggestions):
    """Return whether following suggestions ends in a fit, or in a request for the class column."""
    stop, _ = attempt(read, suggestions)
    untried = [
        suggestion
        for suggestion in complete_suggestions(stop or Message())
        if suggestion not in suggestions
    ]
    is_left_to_the_user = stop and Suggestion("target") in stop.suggestions and not untried
    return (
        not stop
        or is_left_to_the_user
        or any(leads_to_a_tree(read, [*suggestions, suggestion]) for suggestion in untried)
    )


@pytest.mark.parametrize("route", [in_memory, streamed])
@pytest.mark.parametrize("name", FILES)
def test_every_suggested_option_works(name, route, write):
    read = partial(route, write(FILES[name]))
    stop, all_messages = attempt(read, [])
    assert complete_suggestions(all_messages) or (ROOT / "tests/readings" / name).exists()
    for suggestion in complete_suggestions(all_messages):
        assert stop is None or attempt(read, [suggestion])[0] != stop, suggestion
        assert leads_to_a_tree(read, [suggestion]), suggestion
