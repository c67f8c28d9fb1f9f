"""Tells a file that is still being written from one that was made shorter on purpose."""

_ENDS_A_SENTENCE = tuple('.!?)"|。！？）”」』…')


def stops_in_mid_sentence(text: str) -> bool:
    return not text or text[-1].isalnum() or text[-1] in " ,，、-(（[“「"


def looks_cut(text: str, has_body: bool, before: str | None) -> bool:
    """Of a page that has shrunk. `before` is its earlier text, if that is known."""
    if not text.strip() or (text.startswith("---\n") and "\n---" not in text):
        return True
    if before is None:
        return not has_body or stops_in_mid_sentence(text)
    if not has_body:
        return before.startswith(text)
    last = text.rpartition("\n")[2]
    if not last or last.rstrip().endswith(_ENDS_A_SENTENCE):
        return False
    lines = before.split("\n")
    # A page may be saved with no final newline: only a part of a line that it had is a sign of a cut.
    return last.rstrip() not in map(str.rstrip, lines) and any(line.startswith(last) for line in lines)
