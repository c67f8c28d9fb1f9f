"""Puts a sentence into the words of some entries, so that what they share can be counted."""

import functools
import re
from functools import cached_property

from memex_harness.text.common_words import FUNCTION_TERMS
from memex_harness.text.language import has_han
from memex_harness.text.normalise import fold
from memex_harness.text.terms import stem, terms

# The events that timelines record most, and the forms of verbs that no stemmer joins.
_ENGLISH = """
found cofound incorporate establish start create
raise close secure
round funding financing
invest investor investment backer fund
lead led head run ran
acquire acquisition buy bought purchase
sell sold sale
hire recruit appoint join name promote
leave left depart resign quit
launch release ship debut introduce unveil
publish write wrote written
speak spoke spoken talk keynote present speech
employee staff team headcount people person
customer client
partner partnership collaborate
deal agreement contract
board director
advise advisor adviser advisory
grow grew grown expand increase rise rose
cut reduce fall fell drop decline
reach hit cross pass surpass exceed
begin began begun start
move relocate
meet met meeting
win won award
build built develop
pay paid
lose lost
teach taught
"""
_CHINESE = """
创办 创立 成立 创建 建立 设立
收购 并购 买下 购买 购置
出售 卖给 转让
担任 出任 就任 当选 任命 聘请
离职 离开 辞职 辞去 卸任
发布 推出 上线
发表 出版
员工 团队 职工
客户 顾客
合作 联合
增长 增加 扩大 提高
下降 减少 降低
达到 突破 超过
开始 启动
搬到 迁至 迁到 迁往
获得 荣获 赢得 拿到
"""
# These join the words that matter, and an entry does without them.
_LIGHT = """
become became make made get got go went gone come came put set take took taken give gave given bring brought hold held
serve sit work remain continue follow include involve see seen use turn several various big large major mainly mostly
largely fully around roughly approximately nearly almost new recent current first company firm startup
"""


@functools.cache
def _groups() -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for words in map(str.split, _ENGLISH.splitlines()):
        for word in words:
            groups.setdefault(stem(word), []).extend(words)
    return groups


LIGHT_TERMS = frozenset(map(stem, _LIGHT.split()))
CHINESE_SYNONYMS = {word: words for words in map(str.split, _CHINESE.splitlines()) for word in words}


def synonyms_of(term: str) -> list[str]:
    return _groups().get(term, [])


# A word inflects or derives at its end, so words that share this many letters are taken for one.
_FAMILY_LETTERS = 5
_WORD = re.compile(r"[A-Za-z]+")
_ABBREVIATION = re.compile(r"\b[A-Z]{3,5}\b")
# Two letters fit too many phrases, so they stand only for one in capitals.
_INITIALS = re.compile(r"\b[A-Z]{2}\b")
_MOST_ABBREVIATIONS = 200
_CHINESE_SYNONYM = re.compile("|".join(CHINESE_SYNONYMS))
_UNCOUNTED = frozenset({"of", "and", "the"})


class Vocabulary:
    def __init__(self, text: str) -> None:
        self.text, self.folded, self.terms = text, fold(text), terms(text)

    def reworded(self, sentence: str) -> str:
        """With our abbreviation, synonym or form of each word that we have only so."""
        if self._spelt_out:
            sentence = self._spelt_out.sub(self._abbreviated, sentence)
        return _WORD.sub(self._own_word, _CHINESE_SYNONYM.sub(self._own_chinese_word, sentence))

    def phrase_for(self, abbreviation: str) -> str | None:
        at = self._initials.find(abbreviation.lower()) if _ABBREVIATION.fullmatch(abbreviation) else -1
        return " ".join(self._words[at : at + len(abbreviation)]) if at >= 0 else None

    def shortens(self, name: str) -> bool:
        """Whether we have a Chinese name's short form, as 浙大 is of 浙江大学."""
        return has_han(name) and any(name[0] + later in self.terms for later in name[2:])

    def _abbreviated(self, phrase: re.Match[str]) -> str:
        words = _WORD.findall(phrase[0].lower())
        is_phrase = FUNCTION_TERMS.isdisjoint(set(words) - {"of", "in"}) and not terms(phrase[0]) <= self.terms
        is_phrase &= len(words) > 2 or phrase[0].istitle()
        return "".join(word[0] for word in words).upper() if is_phrase else phrase[0]

    def _own_chinese_word(self, word: re.Match[str]) -> str:
        return next((own for own in [word[0], *CHINESE_SYNONYMS[word[0]]] if own in self.terms), word[0])

    def _own_word(self, found: re.Match[str]) -> str:
        word, term = found[0], stem(found[0].lower())
        if term in self.terms or term in FUNCTION_TERMS:
            return word
        if term in LIGHT_TERMS:
            return ""
        synonym = next((own for own in synonyms_of(term) if stem(own) in self.terms), None)
        return synonym or self._families.get(word[:_FAMILY_LETTERS].lower()) or self.phrase_for(word) or word

    @cached_property
    def _words(self) -> list[str]:
        return [word for word in _WORD.findall(self.folded) if word not in _UNCOUNTED]

    @cached_property
    def _initials(self) -> str:
        return "".join(word[0] for word in self._words)

    @cached_property
    def _families(self) -> dict[str, str]:
        return {word[:_FAMILY_LETTERS]: word for word in self._words if len(word) >= _FAMILY_LETTERS}

    @cached_property
    def _spelt_out(self) -> re.Pattern[str] | None:
        """Matches the phrases that our abbreviations may stand for."""
        found = {*_ABBREVIATION.findall(self.text), *_INITIALS.findall(self.text)}
        abbreviations = sorted(found, key=lambda letters: (-len(letters), letters))[:_MOST_ABBREVIATIONS]
        phrases = ["[ -]".join(f"{letter}[a-z]+" for letter in letters) for letters in abbreviations]
        return re.compile(rf"\b(?:{'|'.join(phrases)})\b", re.IGNORECASE) if phrases else None
