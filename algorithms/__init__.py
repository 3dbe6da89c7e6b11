"""Namu's data-mining algorithms. No Qt and no files, so a notebook can use them."""
