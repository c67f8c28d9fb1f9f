"""The words of a page that has compiled truth above a timeline."""

HEADING = "时间线"
STAMP = "最后更新于?|更新于|更新日期|更新时间"
UPDATE = "更新|补充|追加|补记"
VIA = ""
NO_SOURCE = "无 未知"

_PAGE = "(?:页面?|[词条][条目]|笔记|文档|小节)"
BOOKKEEPING = (
    rf"本?{_PAGE}已?(?:创建|建立|更新)|(?:创建|新建|更新|补充|整理|导入)\w{{0,8}}{_PAGE}"
    "|建档|初始版本|被?(?:引用|提及)于"
)

ASSESSMENT = "评估|评价|評估|評價"
OPINION_HEADING = "看法|印象|判断|展望|前景|走向"
HEDGE = "可能|也许|或许|似乎|恐怕|看起来|我们?(?:认为|觉得)|有望"
NO_FACTS = r"联系方式|相关\w{0,2}|链接|\w{0,2}[计规]划|目标|路线图"
PLAN = r"(?<!按)(?<!按照)计划[于在把将明下今年\d]|将[于在会要]|拟[于在]|打算"
PLACEHOLDER = r"(?:待\w{1,3}|未知|无)\W*$|暂无|尚无"
OPENING_NAME = r"(?![他她它这那该本我])([\u3400-\u9fff]{2,6}?)\**(?:是|现任)"
ASKING = "是谁|谁是|是什么|什么是"
