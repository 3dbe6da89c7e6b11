"""Workbooks, and the other formats whose cells lie in a grid."""
