"""Steps made by clicking on columns and cells."""
