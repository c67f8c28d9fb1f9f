import importlib
import pkgutil
import string
from pathlib import Path

from memex_harness import languages
from memex_harness.text.language import has_han


def contents(language):
    room = importlib.import_module(f"{languages.__name__}.{language}")
    prefix = f"{room.__name__}."
    modules = (importlib.import_module(each.name) for each in pkgutil.walk_packages(room.__path__, prefix))
    return {
        f"{module.__name__.removeprefix(prefix)}.{name}": value
        for module in modules
        for name, value in vars(module).items()
        if name.isupper() and not name.startswith("_")
    }


def test_every_room_has_the_same_names():
    assert contents("en").keys() == contents("zh").keys()


def test_a_message_has_the_same_fields_in_every_language():
    def fields(language):
        messages = {name: text for name, text in contents(language).items() if name.startswith("messages.")}
        return {name: {part[1] for part in string.Formatter().parse(text)} - {None} for name, text in messages.items()}

    assert fields("en") == fields("zh")


def test_no_module_outside_the_rooms_holds_chinese():
    package = Path(languages.__file__).parent.parent
    modules = (path for path in package.rglob("*.py") if path.relative_to(package).parts[0] != "languages")
    assert [path.name for path in modules if has_han(path.read_text("utf-8"))] == []
