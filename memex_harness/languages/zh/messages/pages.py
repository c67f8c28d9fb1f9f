"""What is wrong with a page, whatever its sources say."""

NO_SUCH_DAY = "没有{date}这一天，请对照原文更正。"
REVERSED_YEARS = "终年早于始年（{years}），请对照原文更正。"
MOSTLY_UNCITED = "全页 {total} 句断言中有 {uncited} 句没有引注。"
LEFTOVER = "页面里留有占位文字或助手的对话。"
NO_SUCH_CHAPTER = "链接指向的章节 {target} 不存在。"
NEVER_CLOSED = "这处 {opener} 没有闭合，到第 {last} 行为止的文字都被隐藏、未经核查；请闭合或删去它。"
