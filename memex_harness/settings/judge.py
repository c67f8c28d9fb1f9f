from memex_harness.settings.section import Section


class JudgeSettings(Section):
    pass
