"""Measures a claim against its evidence, and gives the probability that it is backed."""
