"""How numbers are spelt. The patterns match folded text."""

_ONES = "zero one two three four five six seven eight nine".split()
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_CARDINALS = dict(zip(_ONES + _TEENS + _TENS, [*range(20), *range(20, 100, 10)], strict=True))
_ORDINALS = {f"{word.replace('ty', 'tie')}th": value for word, value in _CARDINALS.items() if value > 3}
_ORDINALS |= {"first": 1, "second": 2, "third": 3, "fifth": 5, "eighth": 8, "ninth": 9, "twelfth": 12}

# Words whose values are added, and words that multiply what stands before them.
DIGITS = _CARDINALS | _ORDINALS | {"half": 0.5}
SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
# What a letter right after a figure may stand for: $12m, 128K.
SHORT_SCALES = {
    "k": (10**3, 2**10), "m": (10**6, 2**20), "mm": (10**6,), "mn": (10**6,), "b": (10**9,), "bn": (10**9,),
    "t": (10**12,), "tn": (10**12,),
}  # fmt: skip

_SCALE = "|".join(SCALES)
_LAST = "|".join(word for word, value in (_CARDINALS | _ORDINALS).items() if 0 < value < 10)
_SMALL = rf"(?:(?:{'|'.join(_TENS)})[-\s](?:{_LAST})|{'|'.join(_CARDINALS | _ORDINALS)})(?![a-z])"
# The last lookahead keeps apart the two of "between two hundred and three hundred".
_SCALED = rf"(?P<scale>{_SCALE})(?:th|s(?= of))?(?![a-z])(?:(?:,? and |, |[-\s]){_SMALL}(?! (?P=scale)))?"
# A whole number, with FIGURE where one in digits may stand.
NUMERAL = (
    rf"(?:FIGURE|(?<![a-z])(?:(?:{'|'.join(_TEENS[3:])}|twenty) (?=(?:{'|'.join(_TEENS + _TENS)})\b){_SMALL}|{_SMALL}"
    rf"|half a(?= (?:{_SCALE}))|(?=(?:{_SCALE})(?:s of)?(?![a-z]))))(?: and a half)?(?:[-\s]?{_SCALED})*"
)
ORDINAL_BEFORE = ""
ORDINAL_AFTER = r"(?:st|nd|rd|th|(?<=[23])d)\b"
DECIMAL_POINT = ""
# Look-alikes that a scanner reads in place of a figure, as in l922 and 19O5, and other forms of numerals.
MISWRITTEN = r"l(?:(?<![A-Za-z]l)(?=\d\d)|(?<=\dl)(?=\d))|I(?<![A-Za-z]I)(?=\d{3})|O(?<=\dO)(?=[\dO])"
MEANT = {"l": "1", "I": "1", "O": "0"}
