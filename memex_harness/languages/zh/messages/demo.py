"""The bundled wiki in this language."""

TITLE = "云岭茶路"
