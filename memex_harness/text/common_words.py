"""Words that carry no claim of their own."""

from memex_harness.text.terms import stem

# Swapping, adding or dropping these leaves the meaning of a quote alone.
PARTICLES = frozenset(
    "a an the is are am was were be been being has have had do does did and that which who of to it its this these "
    "those there then so also too just very upon on in at oh ah well sir".split()
) | frozenset("的地得了着过之也矣焉乎哉呢吗么吧啊呀哪罢儿这那个就便又而且并和与及所里")

PRONOUNS = frozenset("i me my we us our you your he him his she her they them their whose 我 你 他 她 它 们".split())
CONNECTIVES = frozenset("but however therefore thus indeed moreover besides now yet as for 但 却 则 是 还".split())

_FUNCTION_WORDS = (
    "i me my we us our you your he him his she her hers they them their itself himself herself themselves whom whose "
    "what when where why how while as but or nor if because since though although than for with without from by into "
    "onto over under through between among about against along across after before during until up down out off not no "
    "will would shall should can could may might must all any both each every some such other another own same more "
    "most much many only even still yet once here now one thus however therefore whether either within toward towards "
    "s it's he's that's there's don't didn't"
)
FUNCTION_TERMS = (
    frozenset(map(stem, _FUNCTION_WORDS.split()))
    | frozenset(word if not word.isascii() else stem(word) for word in PARTICLES)
    | frozenset("是在有为以于对从把被将其他她它们此该些一不都还但或则即等中上")
)
