"""What became of a sentence that names no place."""

AT = "{fault} It is at {where}."
NOT_TRACED = "No {place} was found to hold all of this; the closest is {where}."
NOT_FOUND = "No {place} was found to hold any of this."
