"""The files that `harness judge` reads."""

from pathlib import Path
from typing import Any

import orjson

from memex_harness.errors import HarnessError
from memex_harness.judge.questions import Inquiry, Question
from memex_harness.store.files import read_text


def read_queries(state_file: Path, questions_file: Path) -> list[Inquiry]:
    state, questions = (_json(read_text(path), str(path)) for path in (state_file, questions_file))
    if not isinstance(state, str | dict | list) or not state:
        raise HarnessError(f"{state_file}: expected a JSON string, object or list that is not empty")
    if not isinstance(questions, dict) or not questions:
        raise HarnessError(f'{questions_file}: expected an object of questions by id: {{"id": {{"type": "noul", …}}}}')
    queries = []
    for name, question in questions.items():
        try:
            queries.append(Inquiry(name, state, Question.parse(question)))
        except HarnessError as error:
            raise HarnessError(f"{questions_file}: {name}: {error}") from None
    return queries


def _json(text: str, place: str) -> Any:
    try:
        value = orjson.loads(text)
        # It can be read deeper than it can be written.
        orjson.dumps([[[[value]]]])
    except (ValueError, TypeError) as error:
        raise HarnessError(f"{place}: not usable JSON: {error}") from None
    return value
