"""Words that carry no claim of their own."""

PARTICLES = "的 地 得 了 着 过 之 也 矣 焉 乎 哉 呢 吗 么 吧 啊 呀 哪 罢 儿 这 那 个 就 便 又 而 且 并 和 与 及 所 里"
PRONOUNS = "我 你 他 她 它 们"
CONNECTIVES = "但 却 则 是 还"
FUNCTION_WORDS = (
    f"{PARTICLES} 是 在 有 为 以 于 对 从 把 被 将 其 他 她 它 们 此 该 些 一 不 都 还 但 或 则 即 等 中 上"
)
EITHER_WAY = "和 与 及 或 跟 同 是 为 即 的 在"
ARTICLE = ""
CONTRACTED_ENDINGS: dict[str, str] = {}
CONTRACTED_STEMS: dict[str, str] = {}
SPELLINGS: dict[str, str] = {}
SAME_CHARACTERS = {"〇": "零"}
