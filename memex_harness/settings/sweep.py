from memex_harness.settings.section import Section


class SweepSettings(Section):
    pass
