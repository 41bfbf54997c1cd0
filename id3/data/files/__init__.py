"""Reading table files into columns of values.

`opening.open_table` recognises a file's format and returns a `table.TableFile`, which looks the
same for every format. `training_table.read_training_table` then chooses the class column and gives
each column its type. `to_pandas.read_table` is the public function that does both.
"""
