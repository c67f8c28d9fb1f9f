"""The engines, behind the one interface of `base.Engine`."""

from memex_harness.judge.engines.base import Engine
from memex_harness.settings.judge import EngineName, JudgeSettings


def make_engine(name: EngineName, settings: JudgeSettings) -> Engine:
    """Loads no model and sends nothing."""
    if name == "local":
        from memex_harness.judge.engines.local import LocalEngine

        return LocalEngine(settings.local)
    if name == "skill":
        from memex_harness.judge.engines.skill import SkillEngine

        return SkillEngine(settings.skill)
    if name == "chat":
        from memex_harness.judge.engines.chat import ChatEngine

        return ChatEngine(settings.chat)
    from memex_harness.judge.engines.system_one import SystemOneEngine

    return SystemOneEngine(name, settings.jev if name == "jev" else settings.laya)
