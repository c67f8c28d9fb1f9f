from memex_harness.settings.section import Section


class BrainSettings(Section):
    pass
