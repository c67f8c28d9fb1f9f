"""One tick: harvest, scan, record, queue repairs, verify."""
