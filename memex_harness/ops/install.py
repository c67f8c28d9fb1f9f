"""Describes this installation for its units, and writes them where systemd looks."""

import os
import pwd
from collections.abc import Mapping, Sequence
from pathlib import Path

from memex_harness.errors import HarnessError
from memex_harness.formats.discovery import find_layout, wiki_roots
from memex_harness.judge.engines.skill import agent_program
from memex_harness.layout import Layout
from memex_harness.ops.permissions import butler_uid, user_name
from memex_harness.ops.units import Installation, writable_folders
from memex_harness.settings import Settings
from memex_harness.settings.sources import ENV_PREFIX, default_config_path
from memex_harness.store.files import make_folder

# Without these, the service would ask another host than the command line does.
_WHERE_TO_CONNECT = frozenset(
    "HF_ENDPOINT HF_HUB_OFFLINE OPENAI_BASE_URL TYPESAFE_BASE_URL TYPESAFE_DEFAULT_MODEL "
    "HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY REQUESTS_CA_BUNDLE SSL_CERT_FILE".split()
)


def describe(
    wiki: Path | None,
    config: Path | None,
    assignments: Sequence[str],
    settings: Settings,
    *,
    user: bool,
    account: str | None,
) -> Installation:
    """The service gets every setting that is in force now, so that it behaves as the command line does."""
    wikis = [find_layout(root, settings) for root in wiki_roots(wiki, settings)]
    config = config or default_config_path()
    account = None if user else _known(account) if account else _butler_of(wikis)
    return Installation(
        wikis=wikis,
        names_wiki=wiki is not None or not settings.wikis,
        config=config.absolute() if config.exists() else None,
        assignments=assignments,
        environment={name: value for name, value in os.environ.items() if _goes_along(name, value)},
        metrics_file=settings.daemon.metrics_file,
        account=account,
        agent=_agent_of(settings, account),
    )


def unit_folder(user: bool) -> Path:
    return default_config_path().parents[1] / "systemd" / "user" if user else Path("/etc/systemd/system")


def missing_folders(installation: Installation) -> list[Path]:
    """The sandbox can only make writable what is already there."""
    return [folder for wiki in installation.wikis for folder in writable_folders(wiki) if not folder.is_dir()]


def install(installation: Installation, units: Mapping[str, str], folder: Path, force: bool) -> list[Path]:
    files = {folder / name: text.encode() for name, text in units.items()}
    for path, data in files.items():
        if not force and path.exists() and path.read_bytes() != data:
            raise HarnessError(f"{path}: a different unit is installed; --force replaces it")
    folder.mkdir(parents=True, exist_ok=True)
    for path, data in files.items():
        path.write_bytes(data)
    for missing in missing_folders(installation):
        make_folder(missing)
    return list(files)


def _goes_along(variable: str, value: str) -> bool:
    """Anyone can read a unit, so a proxy's address with a password in it stays behind, as keys do."""
    return variable.upper().startswith(ENV_PREFIX) or (variable.upper() in _WHERE_TO_CONNECT and "@" not in value)


def left_behind(installation: Installation) -> list[str]:
    """The variables that the service needs, and that the operator has to put in its environment file."""
    return [name for name in os.environ if name.upper() in _WHERE_TO_CONNECT and name not in installation.environment]


def _agent_of(settings: Settings, account: str | None) -> tuple[Path, Path] | None:
    if "skill" not in settings.judge.named_engines:
        return None
    home = Path(pwd.getpwnam(account).pw_dir) if account else Path.home()
    return agent_program(settings.judge.skill, home), home


def _butler_of(wikis: Sequence[Layout]) -> str:
    owners = sorted({user_name(butler_uid(wiki)) for wiki in wikis})
    if len(owners) > 1:
        raise HarnessError(f"the wikis belong to {' and '.join(owners)}; name a user who can write all with --run-as")
    return _known(owners[0])


def _known(account: str) -> str:
    try:
        return pwd.getpwnam(account).pw_name
    except KeyError:
        raise HarnessError(f"{account}: no such user on this host; name one with --run-as") from None
