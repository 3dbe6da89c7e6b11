"""The learners, clusterers and reducers, by family."""
