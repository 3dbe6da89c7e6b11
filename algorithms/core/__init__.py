"""What every family shares: tables, the contract, reports and kernels."""
