"""What the models that weigh their inputs share: design matrices and least squares."""
