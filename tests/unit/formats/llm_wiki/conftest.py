import pytest

from tests.llm_wikis import LlmWiki


@pytest.fixture
def wiki(tmp_path):
    return LlmWiki.compiled(tmp_path / "wiki")
