"""A writer's words about the source, which the source itself will not hold."""

_REPORTS = (
    "指出|认为|强调|提到|提及|提出|写道|讨论|论述|描述|描写|介绍|分析|解释|说明|记载|记录|列举|引用|援引|总结|考察|论证|观察到"
    "|注意到|承认|视为|称为|列为|看来"
)
FRAMING = (
    # A lead-in such as 设计： or 第一，
    r"^[^\s，。；：:“\"「]{1,12}：|^(?:第[一二三四五六七八九十]+|首先|其次|再次|最后|此外|另外|例如|相比之下|总之)[，、]"
    # Whoever is said to argue or describe. The paragraph that holds their words seldom names them.
    rf"|(?:^|(?<=[，。；]))[\u3400-\u9fff·]{{2,4}}?(?=在[本书第《]|以.{{1,20}}为例|(?:还|也|则)?(?:{_REPORTS}))"
    r"|《[^《》]{1,40}》|第[\d一二三四五六七八九十百零、和至]+[章回节卷部篇]分?[中里]?"
    r"|[本全该此][书章文节][中里]?|书中|原文|原著|小说中?"
    rf"|作者|前言|后记|序言|(?:在|中|还|也|则|曾|特别|明确|详细|进一步)*(?:{_REPORTS})[了过]?"
    r"|为例|(?:典型|重要|核心|关键)的?(?:案例|例证|例子|概念|论点|体现)"
)
CHAPTER = r"第[\d一二三四五六七八九十百零]+[章回节卷篇]\s*(?:[“\"「《][^“”\"「」《》]{1,40}[”\"」》])?"
AFTER_CHAPTER_NUMBER = r"[章回]\D*"
AFTER_OTHER_NUMBER = "[年世]"
