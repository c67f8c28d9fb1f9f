"""What the harness says in English."""
