"""JSON over HTTP, with timeouts and retries, for the engines that are servers."""

import contextlib
import email.utils
import ipaddress
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import orjson

from memex_harness.cache import digest
from memex_harness.errors import cause_of
from memex_harness.judge.engines.base import MAX_REPLY_BYTES, EngineError, QuestionError, SetupError
from memex_harness.judge.engines.secrets import read_key, safe_error_text, without_keys
from memex_harness.regex import regex
from memex_harness.settings.judge import ServerSettings
from memex_harness.text.encoding import readable

if TYPE_CHECKING:
    import requests

# From what the server said against a request, to one that it may take.
Mend = Callable[[str], dict[str, Any] | None]

_FIRST_PAUSE_SECONDS = 0.5
_LONGEST_PAUSE_SECONDS = 60
# Of a good reply; a shorter key would match ordinary words.
_SHORTEST_HIDDEN_KEY = 8
_BAD_KEY = regex("API_KEY_INVALID|API key (?:not valid|expired)|valid API key")
_NEEDS_HEADER = regex("anthropic-workspace-id")
# Gemini gives it only in the body.
_RETRY_DELAY = regex(r'"retryDelay"\s*:\s*"(\d+(?:\.\d+)?)s"')


class RefusedRequestError(QuestionError):
    """The server works, but will not take this request: it is too long, say."""

    def __init__(self, failure: str, said: str, status: int) -> None:
        super().__init__(failure)
        # Unmasked, so never to be shown.
        self.said, self.status = said, status


def identity_of(model: str, settings: ServerSettings) -> str:
    """With other request fields, the same model may answer otherwise."""
    extra = orjson.dumps(settings.extra, option=orjson.OPT_SORT_KEYS)
    return f"{model}#{digest(extra)[:8]}" if settings.extra else model


@dataclass(frozen=True, slots=True)
class _Response:
    status: int
    headers: Mapping[str, str]
    text: str


def is_loopback(url: str) -> bool:
    try:
        parts = urlsplit(url)
        # Parsers disagree on where the host of such an address starts.
        plain = "\\" not in parts.netloc and "@" not in parts.netloc
        return plain and (parts.hostname == "localhost" or ipaddress.ip_address(parts.hostname or "").is_loopback)
    except ValueError:
        return False


class Server:
    def __init__(self, name: str, url: str, key_env: str, settings: ServerSettings) -> None:
        self._table, self._settings = f"judge.{name}", settings
        self._key_env = settings.key_env or key_env
        self._session: requests.Session | None = None
        self._has_replied = False
        self.url = url.strip().rstrip("/")
        self.remote = not is_loopback(self.url)

    def key(self, *, required: bool = False) -> str:
        """The key, once the address is known to be usable."""
        scheme, _, rest = self.url.partition("://")
        if scheme.lower() not in ("http", "https") or not rest:
            raise SetupError("it has no http:// or https:// address", f"set {self._table}.url")
        if set(rest) & set("@?"):
            raise SetupError("its address holds a password or a query", f"put the key in {self._key_env}")
        key = read_key(self._key_env, self._settings.key_file)
        if required and not key:
            raise SetupError("it has no key", f"set {self._key_env} or {self._table}.key_file")
        return key

    def post(self, path: str, body: dict[str, Any], mend: Mend = lambda _: None) -> Any:
        """`mend` may offer another body for one that is refused. `extra` is added to each, and is never mended."""
        while True:
            try:
                return self._post(path, body | self._settings.extra)
            except RefusedRequestError as refusal:
                if mended := mend(refusal.said):
                    body = mended
                # Once the key is known to be good, 403 is a filter's word on one question.
                elif refusal.status == 403 and not self._has_replied:
                    raise self._bad_key(str(refusal)) from None
                else:
                    raise

    def _bad_key(self, failure: str) -> SetupError:
        return SetupError(failure, f"check the key in {self._settings.key_file or self._key_env}")

    def _post(self, path: str, body: object) -> Any:
        import requests

        key = self.key()
        for attempt in range(self._settings.retries + 1):
            pause = _FIRST_PAUSE_SECONDS * 2**attempt
            try:
                response = self._within_timeout(self.url + path, orjson.dumps(body), key)
            except (TimeoutError, requests.Timeout):
                failure = f"no reply from {self.url} in {self._settings.timeout_seconds:g} s"
            except (requests.RequestException, ValueError) as error:
                failure = f"cannot reach {self.url}: {without_keys(cause_of(_root_of(error)), [key])}"
            else:
                if response.status == 200:
                    reply = self._parsed(response.text, key)
                    if not (status := _status_within(reply)):
                        self._has_replied = True
                        return reply
                    response = replace(response, status=status)
                failure = f"HTTP {response.status} from {self.url}: {safe_error_text(response.text, body, [key])}"
                self._raise_if_final(response, failure)
                pause = _retry_after(response, pause)
            if pause > _LONGEST_PAUSE_SECONDS:
                raise EngineError(f"{failure}; it asks for a pause of {pause:.0f} s")
            if attempt < self._settings.retries:
                time.sleep(pause)
        raise EngineError(failure)

    def _raise_if_final(self, response: _Response, failure: str) -> None:
        status = response.status
        # Gemini refuses a key with 400.
        if status == 401 or (status == 400 and _BAD_KEY.search(response.text)):
            raise self._bad_key(failure)
        if status < 500 and (header := _NEEDS_HEADER.search(response.text)):
            raise SetupError(failure, f'set {self._table}.headers = {{ {header[0]} = "…" }}')
        if status == 402:
            raise SetupError(failure, "the account is out of credit")
        if status == 404 and not self._has_replied:
            raise SetupError(failure, f"check {self._table}.url and {self._table}.model")
        if status in (400, 403, 413, 422, 451):
            raise RefusedRequestError(failure, response.text, status)
        if status < 500 and status not in (408, 429):
            raise EngineError(failure)

    def _parsed(self, text: str, key: str) -> Any:
        try:
            return orjson.loads(without_keys(text, [key]) if len(key) >= _SHORTEST_HIDDEN_KEY else text)
        except ValueError:
            raise EngineError(f"the reply from {self.url} is not JSON") from None

    def _within_timeout(self, url: str, body: bytes, key: str) -> _Response:
        """requests times each read, so a reply that trickles in would never time out without this thread."""
        outcome: Future[_Response] = Future()

        def exchange() -> None:
            try:
                outcome.set_result(self._exchange(url, body, key))
            except Exception as error:
                outcome.set_exception(error)

        threading.Thread(target=exchange, daemon=True).start()
        return outcome.result(self._settings.timeout_seconds)

    def _exchange(self, url: str, body: bytes, key: str) -> _Response:
        import requests

        def authorise(request: requests.PreparedRequest) -> requests.PreparedRequest:
            # As `auth`, so that no password from ~/.netrc takes its place.
            request.headers.update({"Authorization": f"Bearer {key}"} if key else {})
            return request

        self._session = self._session or requests.Session()
        # A proxy would carry what is meant for this host off it, and so would a redirect.
        direct = self._settings.bypass_proxy or not self.remote
        with self._session.post(
            url,
            data=body,
            headers={"Content-Type": "application/json"} | self._settings.headers,
            auth=authorise,
            proxies={"no_proxy": "*", "http": "", "https": "", "all": ""} if direct else None,
            timeout=self._settings.timeout_seconds,
            allow_redirects=False,
            stream=True,
        ) as response:
            content = bytearray()
            for chunk in response.iter_content(2**16):
                content += chunk
                if len(content) > MAX_REPLY_BYTES:
                    raise EngineError(f"the reply from {self.url} is over {MAX_REPLY_BYTES >> 20} MiB")
            return _Response(response.status_code, response.headers, readable(bytes(content)))


def _status_within(reply: Any) -> int:
    """OpenRouter reports a failure inside a reply of status 200. 0 if there is none."""
    with contextlib.suppress(LookupError, TypeError, AttributeError):
        choice = (reply.get("choices") or [{}])[0]
        if (error := reply.get("error") or choice.get("error")) or choice.get("finish_reason") == "error":
            code = error.get("code") if isinstance(error, dict) else None
            return code if isinstance(code, int) and 400 <= code < 600 else 502
    return 0


def _retry_after(response: _Response, otherwise: float) -> float:
    headers = response.headers
    for name, unit in [("retry-after-ms", 0.001), ("retry-after", 1)]:
        with contextlib.suppress(KeyError, ValueError):
            return max(0, float(headers[name]) * unit)
    with contextlib.suppress(KeyError, ValueError, OverflowError):
        return max(0, email.utils.parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    delay = _RETRY_DELAY.search(response.text)
    return float(delay[1]) if delay else otherwise


def _root_of(error: Exception) -> Exception:
    cause = error.__cause__ or error.__context__
    return _root_of(cause) if isinstance(cause, Exception) else error
