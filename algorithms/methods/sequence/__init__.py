"""Hidden Markov models of ordered rows."""
