"""The neural network: a multilayer perceptron, trained by back-propagation."""
