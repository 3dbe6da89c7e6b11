"""Numerical machinery that several families share: kernels, threads, encoding, distances."""
