from memex_harness.settings.section import Section


class DaemonSettings(Section):
    pass
