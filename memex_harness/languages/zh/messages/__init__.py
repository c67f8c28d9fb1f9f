"""What the harness says in Chinese."""
