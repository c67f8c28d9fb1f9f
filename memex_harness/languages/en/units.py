"""What follows a number. The names are folded, and stemmed when they are read."""

# For each thing that is measured, the names of its units and their sizes. A name may stand in several rows.
MEASURES: dict[str, dict[str, float]] = {
    "length": {
        "nm nanometre nanometer": 1e-9, "um μm micron micrometre micrometer": 1e-6, "mm millimetre millimeter": 0.001,
        "cm centimetre centimeter": 0.01, "m metre meter": 1, "km kilometre kilometer": 1000, "inch": 0.0254,
        "foot feet ft": 0.3048, "yard yd": 0.9144, "mile mi": 1609.3,
    },
    "area": {"acre": 4047, "hectare ha": 10_000},
    "volume": {"ml millilitre milliliter": 0.001, "l litre liter": 1, "gallon": 3.785, "gal gallon": 4.546},
    "weight": {
        "μg ug microgram": 1e-9, "mg milligram": 1e-6, "g gram gramme": 0.001, "kg kilo kilogram": 1,
        "t ton tonne": 1000, "ounce oz": 0.02835, "pound lb lbs": 0.4536,
    },
    "time": {
        "ns nanosecond": 1e-9, "μs us microsecond": 1e-6, "ms msec millisecond": 0.001, "s sec second": 1,
        "m min minute": 60, "h hr hrs hour": 3600, "d day": 86_400, "w wk week": 604_800, "fortnight": 1_209_600,
        "mo month": 2_629_800, "y yr yrs year": 31_557_600, "decade": 315_576_000, "century": 3_155_760_000,
    },
    "data": {
        "bit": 0.125, "b byte": 1, "kb kilobyte": 10**3, "k ki kb kib kilobyte": 2**10, "mb megabyte": 10**6,
        "m mi mb mib megabyte": 2**20, "gb gigabyte": 10**9, "g gi gb gib gigabyte": 2**30, "tb terabyte": 10**12,
        "t ti tb tib terabyte": 2**40, "pb petabyte": 10**15, "pb pib petabyte": 2**50,
    },
    "data rate": {"bps": 1, "kbps": 10**3, "mbps": 10**6, "gbps": 10**9},
    "frequency": {"hz hertz": 1, "khz": 10**3, "mhz": 10**6, "ghz": 10**9},
    "power": {"mw": 0.001, "w watt": 1, "kw kilowatt": 10**3, "mw megawatt": 10**6, "gw gigawatt": 10**9},
    "voltage": {"mv": 0.001, "v volt": 1, "kv": 1000},
    "share": {"%": 1, "‰": 0.1, "bps": 0.01},
}  # fmt: skip
# Other ways to write a unit, and the name that each is given.
SYNONYMS = {"percent": "%", "per cent": "%", "pct": "%"}
SQUARE = r"square |sq\.? "
# A word that may follow a number and counts nothing in particular.
COUNTERS = ANY_COUNTER = ""
# What may stand, up to twice, between a number and its unit.
BEFORE_A_UNIT = r"[\s+\\-]"
# What marks a number as a temperature, and then as one on a scale.
DEGREES = r"[°℃℉]|degrees?\b"
CELSIUS = r"(?:℃|° ?c\b|degrees? (?:c|celsius|centigrade)\b)"
FAHRENHEIT = r"(?:℉|° ?f\b|degrees? (?:f|fahrenheit)\b)"
