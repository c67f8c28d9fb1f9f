"""The verbs that bring in someone's words."""

# Not the last character of 小说 or 知道.
SAYS = "(?:回答|感叹|表示|认为|(?<![小学传假游据来])说|(?<![知街渠轨通味])道|[问答喊叫曰云])[道着过]?"
WRITES = "写[着道]|指出|强调|称|原[文话]"
