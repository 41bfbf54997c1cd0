"""The CSV output of `id3 segments`."""


def test_large_weighted_numbers_of_rows_are_written_in_full(cli, write):
    table = write("a,w,y\np,1234567.5,yes\nq,7654321.5,no\n")
    cli("fit", table, "--weight", "w", "-o", "tree.json")
    rows = cli("segments", "tree.json", table, "--weight", "w", "--format", "csv").rows()
    assert sorted(row["new_rows"] for row in rows) == ["1234567.5", "7654321.5"]
