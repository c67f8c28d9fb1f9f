"""How numbers are spelt. The patterns match folded text."""

DIGITS = {digit: value for value, digit in enumerate("零一二三四五六七八九")} | {"两": 2, "廿": 20, "卅": 30, "半": 0.5}
SCALES = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}
SHORT_SCALES: dict[str, tuple[int, ...]] = {}

_DIGIT = "[零一二三四五六七八九两廿卅]"
# The 千 of 5千米 and of 十四千米 belongs to the unit.
_SCALE = r"(?:[十万亿]|百(?!分点)|千(?![米克瓦])|(?<![\d 十百万亿])(?<!十[一二三四五六七八九])千)"
_MORE = rf"(?:{_SCALE}|(?<=[\d十百千万亿])(?: ?[多余] ?{_SCALE}| (?=[十百千]?[万亿]|千){_SCALE}))"
NUMERAL = (
    rf"(?:FIGURE(?={_MORE})|{_DIGIT}|半(?=百)|{_SCALE})"
    # Classical Chinese says 五十有三. A figure goes on from a scale as in 1亿2000万, 3万5000 and 13万2.
    rf"(?:{_MORE}|(?<!\d){_DIGIT}|(?<=十)有{_DIGIT}|(?<=[千万亿])(?<!百万)"
    rf"(?:\d{{1,4}}(?={_SCALE})|\d(?:\d{{0,2}}0)?(?![\d.%])))*+"
    r"(?:点[零一二三四五六七八九]++(?![十刻])[万亿]?|又?半)?"
)
ORDINAL_BEFORE = "第"
ORDINAL_AFTER = ""
DECIMAL_POINT = "点"
# Some numerals of accounts are ordinary words too (队伍, 大陆), so they count only beside one of their kind.
MISWRITTEN = (
    r"l(?:(?<![A-Za-z]l)(?=\d[年月日])|(?<=\dl)(?=[年月日]))|O(?<=\dO)(?=[年月日])"
    r"|干(?<=[一二两三四五六七八九]干)(?=[米克多万年零一二三四五六七八九])"
    r"|[壹贰叁肆伍陆柒捌玖](?:[拾佰仟]|(?<![肆伍陆])[万亿])[壹贰叁肆伍陆柒捌玖拾佰仟万亿零]*"
)
MEANT = dict(zip("壹贰叁肆伍陆柒捌玖拾佰仟干", "一二三四五六七八九十百千千", strict=True))
