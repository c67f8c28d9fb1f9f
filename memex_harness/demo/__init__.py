"""The whole loop on three small invented wikis, with a stand-in for the butler."""
