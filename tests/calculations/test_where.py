"""The conditions that --where accepts."""

import pytest

TABLE = """\
colour,size,age<30,y
red,1.5,yes,p
red,2.5,no,q
blue,3.5,yes,p
green,4.5,no,q
,5.5,yes,p
blue,,no,q
green,7.5,no,p
"""


@pytest.mark.parametrize(
    ("clauses", "rows", "heading"),
    [
        (["colour=RED"], 2, "colour = red"),
        (["colour = red"], 2, "colour = red"),
        (["colour==red"], 2, "colour = red"),
        (["colour=red", "colour=blue"], 4, "colour = red or blue"),
        (["colour in {red, blue}"], 4, "colour = red or blue"),
        (["colour != red"], 5, "colour != red"),
        (["colour not in {red, blue}"], 3, "colour not in {red, blue}"),
        (["colour="], 1, "colour = (missing)"),
        (["size is missing"], 1, "size = (missing)"),
        (["size is not missing"], 6, "size is not missing"),
        (["size<2.5"], 1, "size < 2.5"),
        (["size>=2.5", "colour=blue"], 1, "size >= 2.5 and colour = blue"),
        (["2.5 < size <= 4.5"], 2, "2.5 < size <= 4.5"),
        (["(size > 5 or missing)"], 3, "(size > 5 or missing)"),
        (["age<30=yes"], 3, "age<30 = yes"),
    ],
)
def test_where_selects_the_rows_that_meet_the_conditions(clauses, rows, heading, cli, write):
    options = [f"--where={clause}" for clause in clauses]
    assert cli("gain", write(TABLE), *options).out.startswith(f"y where {heading}: {rows} row")


@pytest.mark.parametrize(
    ("clause", "message"),
    [
        ("size", "needs a condition such as COLUMN=VALUE"),
        ("color=red", "Did you mean 'colour'?"),
        ("colour=redd", "Did you mean 'red'?"),
        ("colour>red", "can be compared only with ="),
        ("size>big", "holds numbers"),
        ("size>100", "No rows have size > 100"),
    ],
)
def test_where_explains_a_wrong_condition(clause, message, cli, write):
    assert message in cli("gain", write(TABLE), "--where", clause, status=2).err
