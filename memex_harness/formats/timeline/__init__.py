"""Compiled truth above a timeline, as GBrain writes it. A page of any kind of wiki may have them."""
