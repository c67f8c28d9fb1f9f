"""The whole loop on two small invented wikis, with a stand-in for the butler."""
