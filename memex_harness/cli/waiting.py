from memex_harness.cli.terminal import warn


def say_waiting() -> None:
    """For `wiki_lock`'s `on_wait`."""
    warn("waiting for another tick on this wiki to finish")
