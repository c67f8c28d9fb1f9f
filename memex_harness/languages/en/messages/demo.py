"""The bundled wiki in this language."""

TITLE = "The Skerry Light"
