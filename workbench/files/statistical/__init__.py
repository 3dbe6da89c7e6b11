"""Formats that declare the type of each column: SPSS, Stata, SAS and Parquet."""
