"""What every method is: settings, a loop that yields, and a frozen model."""
