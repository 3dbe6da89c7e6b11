"""The table, records and sentences that everything else is made of."""
