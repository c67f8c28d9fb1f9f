import pytest

from tests import browser


@pytest.fixture(scope="session")
def chromium():
    if not browser.CHROMIUM:
        pytest.skip("Chromium is not installed")
    with browser.chromium() as opened:
        yield opened


@pytest.fixture(scope="session")
def firefox():
    if not browser.FIREFOX:
        pytest.skip("Firefox is not installed")
    with browser.firefox() as opened:
        yield opened
