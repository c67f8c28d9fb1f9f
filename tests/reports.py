"""Pages with faults, for the wiki of `wikis.py`, and their report."""

SOUND = "> The villagers afterwards raised money for a stone bridge with five arches. (AB-001-005)"
MISPLACED = SOUND.replace("AB-001-005", "AB-002-002")
ALTERED = SOUND.replace("five", "seven")
INVENTED = "> Purple elephants audited the quarterly marmalade accounts on Neptune. (AB-001-001)"
DOUBTFUL = "Distant lenders grudgingly financed several cheap crossings near that stone bridge (AB-001-005)."
# Under this rule, every claim that is not word for word is uncertain.
DOUBT_ALL = [f"--set=scan.{each}" for each in ("rule=coverage", "coverage_certain_below=0", "coverage_fine_from=1")]


def report_of(wiki, *arguments, status=0):
    path = wiki.root.parent / "report.html"
    done = wiki.run("report", "-o", path, *arguments)
    assert (done.returncode, done.stdout) == (status, f"{path}\n"), done.stderr
    return path


def cards(browser):
    """The page and kind of each that is shown."""
    return list(zip(browser.texts(".in-page .text"), browser.texts(".badge .text"), strict=True))
