"""Testing a learner on rows it has not seen, and the pictures of how it did."""
