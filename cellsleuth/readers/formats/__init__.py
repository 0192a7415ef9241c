"""The kinds of file that hold a table: delimited text, workbooks and Parquet."""
