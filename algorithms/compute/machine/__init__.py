"""Pieces of kernels that speak to the processor directly: bits, addresses and vectors."""
