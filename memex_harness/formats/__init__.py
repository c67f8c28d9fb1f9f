"""Each kind of wiki, behind the one protocol of `base.WikiFormat`, and the page parsing that they share."""
