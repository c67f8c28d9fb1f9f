"""How the local engine puts claims and questions to its entailment model."""
