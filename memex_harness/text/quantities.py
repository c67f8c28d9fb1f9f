"""The numbers and dates of a text, each with its sign, its unit and what it counts."""

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from memex_harness.text.common_words import FUNCTION_TERMS
from memex_harness.text.dictionary import look_up
from memex_harness.text.language import HAN
from memex_harness.text.normalise import fold
from memex_harness.text.numerals import Numeral, numerals, with_figures_mended
from memex_harness.text.terms import stem

# `vague` is a number word that states no quantity: "one of them", "hundreds of", 十分, 第三.
# A `code` is the digits of a name such as KX4410, and its unit is the letters before them.
Kind = Literal["amount", "year", "century", "day", "month", "code", "vague"]
Limit = Literal["above", "below", ""]

TIMES = frozenset({"year", "century", "day", "month"})
MONTHS = "January February March April May June July August September October November December".split()
MONTH = "|".join(rf"{name[:3]}(?:{name[3:]}|t?\.)?" for name in map(str.lower, MONTHS))
_MONTH_NAME = re.compile("|".join(rf"\b{name[:3]}(?:{name[3:]}|t)?\b" for name in MONTHS))
# Without one of these, or a day or year beside it, April is a person and March a walk.
_BEFORE_A_MONTH = re.compile(r"\b(?:in|of|on|by|from|until|till|since|during|through|early|late|mid|last|next)[ -]$")
_ISO_DATE = re.compile(r"(?<![\w/-])([12]\d{3})[-/](0[1-9]|1[0-2])(?:[-/]([0-3]\d))?(?![\d/-])", re.ASCII)
_DATE_PARTS: tuple[Kind, ...] = ("year", "month", "day")
# What may stand between two parts of one date.
_DATE_GAPS = {
    ("year", "month"): re.compile(r"[-/]| ?年 ?"),
    ("month", "day"): re.compile(r"[-/]| ?月 ?|\.? (?:the )?"),
    ("day", "month"): re.compile(r" (?:of )?"),
    ("month", "year"): re.compile(r"\.?,? (?:of )?"),
    ("day", "year"): re.compile(r",? "),
}
# A time that only bounds when something happened.
_BOUND = re.compile(r"(?:\b(?:by|as of|until|till|through|before|after|since)\b[a-z -]{0,16}|截至|直?到)$")
_SIGNS = {
    sign: (re.compile(f"(?:{before})$"), re.compile(after))
    for sign, (before, after) in {
        "$": (r"\$", r"\s*(?:dollars?\b|美元)"),
        "€": ("€", r"\s*(?:euros?\b|欧元)"),
        "£": ("£", r"\s*(?:pounds? sterling\b|英镑)"),
        "¥": ("¥", r"\s*(?:yuan\b|元人民币)"),
        "BC": ("[公西]元前约?", r"\s*b\.?c\b|\s*bce\b"),
        "AD": (r"[公西]元约?|\ba\.?d\.? ", r"\s*(?:a\.?d|c\.?e)\b"),
        "below zero": (
            r"(?<![\w°])-|\bminus |零下|负",
            r"\s*(?:°|degrees?)[a-z .]{0,12} (?:below|of (?:frost|cold))\b",
        ),
    }.items()
}
_MAY_BE_SIGNED = re.compile(r"[$€£¥°℃℉度元镑]|dollar|euro|pound|yuan|degree|\b(?:b\.?c|a\.?d|c\.?e)")
_DEGREES = re.compile(r"\s*(?:[°℃℉]|degrees?\b|(?:摄氏|华氏)?度)")

_MEASURE = re.compile(
    r"(?:多|余|来)?(?:个|名|位|人|年|月|日|号|天|岁|周|小时|分钟|秒|世纪|种|类|次|倍|只|头|匹|条|艘|架|辆|座|所|间|家|户|口|部|本|册"
    r"|张|块|件|颗|枚|棵|根|层|孔|级|代|度|米|公里|千米|厘米|毫米|英[里尺寸亩]|平方|光年|里|丈|尺|寸|亩|吨|斤|公斤|千克|克|磅|两|元|美元|%)"
)
_UNIT = re.compile(rf"[\s-]*(?:多|余)?(%|per ?cent|°|[a-z]+|(?:平方)?[英公千厘][{HAN}]|个月|个?小时|分钟|[{HAN}])")
_HALF_AFTER_UNIT = re.compile(r"[年天岁米斤里]半|个半|\s[a-z]+ and a half\b")
_PARTS = {"third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "tenth": 10}
# 三成 is three tenths, where 成 opens no word of its own.
_FRACTION = re.compile(rf"[ -]({'|'.join(_PARTS)})s?(?= of (?!an? )|[,.;]|$)|成(?![功为员立长了群年不本分绩果熟])")
# What puts the true number above or below the one that is written. A negation may turn it round.
_LIMITS: dict[Limit, tuple[re.Pattern[str], re.Pattern[str]]] = {
    "above": (
        re.compile(
            r"(?<!no )(?<!not )\b(?:more than|over|at least|upwards of) (?:a |[$€£¥])?$"
            r"|(?<![不未没有])(?:超过|至少|逾)[了有]?$"
        ),
        re.compile(r".{0,2}以上"),
    ),
    "below": (
        re.compile(r"(?<!no )(?<!not )\b(?:(?:fewer|less) than|under|at most) (?:a |[$€£¥])?$|(?:不到|不足|至多)$"),
        re.compile(r".{0,2}以下"),
    ),
}
# The first year of the Republic of China was 1912.
_BEFORE_THE_REPUBLIC = 1911
_HEDGE_BEFORE = re.compile(
    r"(?:\b(?:about|around|some|nearly|almost|roughly|approximately|over|under|than|least|most|upwards of|close to"
    r"|circa)|~|约|近|将近|超过|不到|不足|至少|大概|逾|上|差不多)(?:有|为|在|于|是)?\s*(?:a |公元前?|距今|[$€£¥])?$"
)
# The dictionary's tags for the name of a place, a place, and a position.
_PLACE_TAGS = frozenset({"ns", "s", "f"})
_HEDGE_AFTER = re.compile(r"[多余来+]|.{0,4}(?:左右|前后|上下|以上|以下)|[\s-]*(?:or (?:so|more)|odd)\b")
_RANGE_GAP = re.compile(r"\s*(?:[-—–~]+|至|到|或|to|or|and)\s*")
_ERA_BEFORE = re.compile(r"(?:公元前?|西元前?|\ba\.?d\.?|\bthe year)\s*约?$")
_ERA_AFTER = re.compile(r"\s*(?:b\.?c\.?e?|a\.?d|c\.?e)\b")
_NOT_A_YEAR = re.compile(
    r"\s*(?:%|-?(?:[a-z]+s|feet|foot|men|people|ton|mile|pound|km|kg|[kmg]b|square|cubic)\b)(?<!as)(?<!is)"
)
_MONTH_BEFORE = re.compile(rf"\b(?:{MONTH})\s+(?:the )?$")
_MONTH_AFTER = re.compile(rf"\s+(?:of )?(?:{MONTH})(?![a-z])")
_CODE = re.compile(r"(?<![a-z\d])(?!ad$|bc$|us$|usd$|rmb$|eur$)[a-z]{2,3}$")
_LABEL_BEFORE = re.compile(r"(?:\b(?:no\.|number|step|section|phase|version|line|page|room|chapter) |[#§]|\d[:/])$")
_LABEL_AFTER = re.compile(r"号|[:/]\d")
_INTERVAL_BEFORE = re.compile(r"[早晚]了?(?:大?约|近)?$")
_INTERVAL_AFTER = re.compile(r" (?:years|months|days) (?:earlier|later|before|after)|多?年(?:过去|之?后|前的)")
_SHARES = {
    re.compile(r"\bhal(?:f|ved)\b|[一过近大小多对减各]半|半数"): 50,
    re.compile(r"\bquarter\b"): 25,
    re.compile(r"\ba third\b"): 100 / 3,
    re.compile(r"\ba fifth\b"): 20,
    re.compile(r"\ba tenth\b"): 10,
    re.compile(r"\b(?:doubl(?:e[ds]?|ing)|twice as)\b|翻了?一?[番倍]|一倍"): 100,
}
_IDIOM = re.compile(
    r"十分(?![钟之])|万一|千万[别不要]|三三两两|十万火急|千百|百万富|[一两]两|独一无二|千篇一律|四分五裂|一五一十"
)


@dataclass(frozen=True, slots=True)
class Quantity:
    start: int
    end: int
    written: str
    # Every value that the words can mean.
    values: tuple[float, ...]
    kind: Kind
    # The term after it: what it counts.
    unit: str
    hedged: bool
    in_digits: bool
    # Its currency, era or side of zero, if the text gives one.
    sign: str = ""
    # As written, with its sign and unit.
    phrase: str = ""
    # The year, month and day of the date that it is part of, with 0 for a part that is left out.
    # `start`, `end` and `written` are then those of the whole date.
    date: tuple[float, ...] = ()
    is_bound: bool = False
    # It names or ranks, and counts nothing: the 37th, step 4, 647号, the 30 of 10:30.
    is_label: bool = False
    # It is how long before or after something else: eleven years earlier, 晚了5000年.
    is_interval: bool = False
    # Whether the true number is above or below it: more than 200, 不足五百.
    limit: Limit = ""


@functools.lru_cache(maxsize=1024)
def quantities(text: str) -> list[Quantity]:
    folded = fold(with_figures_mended(text))
    found = list(numerals(folded))
    read: list[Quantity] = []
    in_iso_dates = {
        date.start(part): kind
        for date in _ISO_DATE.finditer(folded)
        # 2010-11 is two years.
        if date[3] or int(date[2]) != int(date[1]) % 100 + 1
        for part, kind in enumerate(_DATE_PARTS, 1)
    }
    for numeral, following in zip(found, [*found[1:], None], strict=False):
        quantity = _quantity(text, folded, numeral)
        if numeral.start in in_iso_dates:
            read.append(replace(quantity, kind=in_iso_dates[numeral.start], unit=""))
            continue
        gap = folded[numeral.end : following.start] if following else ""
        if following and quantity.kind != "code" and _RANGE_GAP.fullmatch(gap):
            # 5到10万年: the first shares the second's scale, and its unit.
            second = _quantity(text, folded, following)
            scaled = tuple(value * following.scale for value in quantity.values if numeral.scale < following.scale)
            kind = (
                second.kind if "vague" not in {second.kind, quantity.kind} and second.kind != "day" else quantity.kind
            )
            if second.kind != "code" and not _short_year(quantity, second, folded):
                quantity = replace(quantity, values=quantity.values + scaled, unit=second.unit, kind=kind)
        if read and (year := _short_year(read[-1], quantity, folded)):
            quantity = replace(quantity, values=(year,), kind="year")
        if (
            read
            and read[-1].kind == "year"
            and quantity.unit == "年"
            and _RANGE_GAP.fullmatch(folded[read[-1].end : numeral.start].lstrip("年"))
        ):
            quantity = replace(quantity, kind="year")
        if read and folded[read[-1].end : numeral.start] == "分之" and read[-1].values[0]:
            whole = read.pop()
            values = (100 * quantity.values[0] / whole.values[0],)
            written = text[whole.start : numeral.end]
            quantity = replace(whole, end=numeral.end, written=written, phrase=written, values=values)
            quantity = replace(quantity, unit="%", kind="amount", hedged=whole.values[0] != 100)
        if read and numeral.start < read[-1].end:
            # The "thirds" of "two thirds".
            continue
        read.append(quantity)
    times = _with_dates(text, folded, read)
    return [replace(time, is_bound=_is_bound(folded, time)) if time.kind in TIMES else time for time in times]


@functools.lru_cache(maxsize=64)
def shares_in_words(text: str) -> list[float]:
    """The percentages that "half", "a quarter", "two thirds", 七成 and 八折 stand for."""
    folded = fold(text)
    shares = [float(share) for words, share in _SHARES.items() if words.search(folded)]
    for numeral in numerals(folded):
        if part := re.compile(rf"[ -]({'|'.join(_PARTS)})|成|(折)").match(folded, numeral.end):
            share = 100 * numeral.values[0] / _PARTS.get(part[1], 10)
            # A price of 八折 is 20% off.
            shares += [share, 100 - share] if part[2] else [share]
    return shares


def spans_in_words(text: str, kind: Kind) -> list[tuple[float, float]]:
    """The years of "the fourth millennium", or the amounts that 十几 and 二十几 allow."""
    folded = fold(text)
    ending, size = (("个一千年", "个千年", "千纪", " millenni"), 1000) if kind == "year" else (("几",), 0)
    if not any(word in folded for word in ending):
        return []
    values = (numeral.values[0] for numeral in numerals(folded) if folded.startswith(ending, numeral.end))
    return [((value - 1) * size, value * size) if size else (value + 1, value + 9) for value in values]


def _short_year(last: Quantity, quantity: Quantity, folded: str) -> float:
    """The 18 of 1914-18, in full; else 0."""
    is_short = last.kind == "year" and not last.sign and (len(last.written), len(quantity.written)) == (4, 2)
    century, year = divmod(last.values[0], 100)
    is_later = is_short and folded[last.end : quantity.start] in ("-", "–", "—") and year < quantity.values[0] < 100
    return century * 100 + quantity.values[0] if is_later else 0


def _quantity(text: str, folded: str, numeral: Numeral) -> Quantity:
    before, after = folded[max(0, numeral.start - 24) : numeral.start], folded[numeral.end : numeral.end + 24]
    if numeral.end - numeral.start > 2 and folded[numeral.start].isdigit() and (letters := _CODE.search(before)):
        start, end = numeral.start - len(letters[0]), numeral.end
        return Quantity(start, end, text[start:end], numeral.values, "code", letters[0], hedged=False, in_digits=True)
    unit = _UNIT.match(after)
    sign, sign_length = _sign(before, after) if _MAY_BE_SIGNED.search(f"{before[-7:]} {after[:20]}") else ("", 0)
    is_hedged = _ends_in_a_hedge(before) or bool(_HEDGE_AFTER.match(after))
    limit, ahead, behind = _limit(before, after) if is_hedged else ("", 0, 0)
    counted = unit.end() if unit and stem(unit[1]) not in FUNCTION_TERMS - {"个"} else 0
    quantity = Quantity(
        start=numeral.start,
        end=numeral.end,
        written=text[numeral.start : numeral.end],
        values=numeral.values,
        kind=_kind(numeral, folded[numeral.start : numeral.end], before, after),
        unit=stem(re.sub("per ?cent", "%", unit[1])) if unit else "",
        hedged=is_hedged or len(numeral.values) > 1,
        in_digits=folded[numeral.start].isdigit(),
        # A year yet to come is more likely one before our era, with a character lost.
        sign="" if sign == "AD" and numeral.values[0] > 2100 else sign,
        phrase=text[numeral.start - max(sign_length, ahead) : numeral.end + max(counted, behind)],
        is_label=numeral.ordinal or bool(_LABEL_AFTER.match(after) or _LABEL_BEFORE.search(before[-9:])),
        is_interval=bool(_INTERVAL_AFTER.match(after) or _INTERVAL_BEFORE.search(before[-4:])),
        limit=limit,
    )
    return quantity if numeral.ordinal else _with_what_follows(quantity, text, before, after)


def _ends_in_a_hedge(before: str) -> bool:
    """Not in the last character of a place, as in 纽约, 附近 and 船上."""
    if not (hedge := _HEDGE_BEFORE.search(before)):
        return False
    first = before[: hedge.start()][-1:]
    place = None if hedge[0].isascii() or not first else look_up(first + hedge[0][0])
    if not place or place.tag not in _PLACE_TAGS:
        return True
    # A character that is commoner by itself may well stand so: 城北约三十里.
    alone = look_up(first)
    return hedge[0][0] != "上" and alone is not None and alone.frequency > place.frequency


def _with_what_follows(quantity: Quantity, text: str, before: str, after: str) -> Quantity:
    """Where the words after a number change its value: two thirds, 三成, 两年半, 七旬, 民国二十六年."""
    value = quantity.values[0]
    if (part := _FRACTION.match(after)) and value < (parts := _PARTS.get(part[1], 10)) and not quantity.in_digits:
        end, shares = quantity.end + part.end(), tuple(100 * each / parts for each in quantity.values)
        written = text[quantity.start : end]
        share = replace(quantity, end=end, written=written, phrase=written, values=shares)
        return replace(share, kind="amount", unit="%", hedged=True)
    if _HALF_AFTER_UNIT.match(after):
        return replace(quantity, values=(value, value + 0.5))
    if after.startswith("旬") and value < 10:
        return replace(quantity, values=(10 * value,), unit="岁")
    if before.endswith("民国") and after.startswith("年"):
        return replace(quantity, values=(_BEFORE_THE_REPUBLIC + value, value), kind="year")
    return quantity


def _limit(before: str, after: str) -> tuple[Limit, int, int]:
    """With how many characters of it stand before the number, and after it."""
    for limit, (ahead, behind) in _LIMITS.items():
        if found := ahead.search(before):
            return limit, len(found[0]), 0
        if found := behind.match(after):
            return limit, 0, len(found[0])
    return "", 0, 0


def _sign(before: str, after: str) -> tuple[str, int]:
    """With how many characters of it stand before the number."""
    is_temperature = _DEGREES.match(after)
    for sign, (ahead, behind) in _SIGNS.items():
        # Elsewhere a minus is as often put in words: "fell by 5%".
        if (is_temperature or sign != "below zero") and ((found := ahead.search(before[-7:])) or behind.match(after)):
            return sign, len(found[0]) if found else 0
    return "above zero" if is_temperature else "", 0


def _with_dates(text: str, folded: str, numbers: list[Quantity]) -> Iterator[Quantity]:
    """Adds the months that are named, and tells each part of a date what the others are."""
    months = [
        Quantity(*name.span(), name[0], (month_number(name[0]),), "month", "", hedged=False, in_digits=False)
        for name in _MONTH_NAME.finditer(text)
    ]
    runs: list[list[Quantity]] = []
    for quantity in sorted(numbers + months, key=lambda quantity: quantity.start):
        last = runs[-1][-1] if runs else quantity
        gap = _DATE_GAPS.get((last.kind, quantity.kind))
        if gap and gap.fullmatch(folded, last.end, quantity.start) and all(p.kind != quantity.kind for p in runs[-1]):
            runs[-1].append(quantity)
        else:
            runs.append([quantity])
    for run in runs:
        start, end = run[0].start, run[-1].end + folded.startswith(("月", "日", "号"), run[-1].end)
        is_named_month = run[0] in months
        if len(run) > 1 or (is_named_month and _BEFORE_A_MONTH.search(folded[max(0, start - 10) : start])):
            values = {part.kind: part.values[0] for part in run}
            date, written = tuple(values.get(kind, 0) for kind in _DATE_PARTS), text[start:end]
            yield from (replace(part, start=start, end=end, written=written, phrase=written, date=date) for part in run)
        elif not is_named_month:
            yield run[0]


def month_number(name: str) -> int:
    return [month[:3] for month in MONTHS].index(name[:3].title()) + 1


def _is_bound(folded: str, time: Quantity) -> bool:
    return _BOUND.search(folded[max(0, time.start - 24) : time.start]) is not None


def _kind(numeral: Numeral, written: str, before: str, after: str) -> Kind:
    value, in_digits = numeral.values[0], written[0].isdigit()
    if (after.startswith("世纪") or (numeral.ordinal and after[1:].startswith("century"))) and value > 1:
        return "century"
    is_dated = _MONTH_BEFORE.search(before) or _MONTH_AFTER.match(after) or after.startswith(("日", "号"))
    if is_dated and value < 100 and (in_digits or numeral.ordinal or before.endswith("月")):
        return "day"
    if after.startswith("月") and value < 100:
        return "month"
    if _ERA_BEFORE.search(before) or _ERA_AFTER.match(after):
        return "year"
    if re.match(r"'?s\b|年代", after) and value % 10 == 0:
        return "vague"
    if 1000 <= value <= 2100 and (written.isdigit() or len(written) == 4) and not before.endswith(tuple("$€£¥")):
        is_counted = _MEASURE.match(after) or _NOT_A_YEAR.match(after) or after.startswith(tuple("万亿多余"))
        if re.match("年(?![前后间的以之里中内]|时间|历史)", after) or not is_counted:
            return "year" if not re.search("距今|长达|持续|跨度|[了达早晚]约?$", before[-4:]) else "amount"
    if in_digits:
        is_reference = re.search(r"[a-z]-?$|[图表]$|\[$|\b(?:figure|fig\.|table|part|book|volume) $", before)
        return "vague" if is_reference or (not before and after[:1] in ".、)") else "amount"
    if written.isascii():
        is_vague = value == 1 or (numeral.ordinal and value < 10) or written.endswith("s") or after.startswith("-")
        return "vague" if is_vague or re.search(r"\b(?:several|few|many) $", before) else "amount"
    if (
        value <= 1
        or numeral.ordinal
        or written[0] in "百千万亿"
        or before.endswith(("几", "数"))
        or after.startswith("几")
    ):
        return "vague"
    is_spelt_out = (len(written) > 2 and (numeral.scale > 1 or "有" in written)) or numeral.scale >= 100
    return "amount" if (_MEASURE.match(after) or is_spelt_out) and not _IDIOM.match(written + after) else "vague"
