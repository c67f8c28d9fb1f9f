"""Entries that end a state (an office, a job, a home, a holding), and the sentences that still give it as present."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from memex_harness.formats.timeline.claims import TimelineClaim
from memex_harness.formats.timeline.events import Event, Timeline, content_words
from memex_harness.text.negation import negations
from memex_harness.text.terms import placed_terms, terms

_IS = r"\b(?:is|remains|serves as|works as|acts as)\b(?: (?:the|an?|our|its|still|also|now|current(?:ly)?))*"
_NAME = r"[A-Z][\w.'’-]*(?: [A-Z][\w.'’-]*){0,2}"
_WORKS = rf"\b(?:works|is employed) (?:at|for)|\b(?:leads|runs|heads)|{_IS}(?: [\w-]+){{1,4}} (?:at|of)"
# How an entry ends each kind of state, an office first, and how a sentence leads up to what was ended.
_STATES = [
    (re.compile(ends, re.IGNORECASE), re.compile(f"(?:{holds})", re.IGNORECASE))
    for ends, holds in (
        (
            r"\b(?:step(?:s|ped) (?:down|aside|back)|resign(?:s|ed)|retire[sd]|quits?|leaves|left|depart(?:s|ed)|fired"
            r"|ousted|removed|replaced|succeeded|dismissed)"
            r"(?: from)?(?: (?:his|her|the) (?:role|post|position))? (?:as|of) "
            r"|\b(?:is )?no longer (?:serves as )?|辞去|辞任|卸任|不再担任|被免去",
            rf"{_IS}(?: [\w'’-]+){{0,3}}? |^(?:role|title|position): |^(?=(?:[\w-]+ and )?\w+ (?:of|at) )"
            r"|\b(?=(?:chair|head|lead)s )"
            r"|(?:是|为|担任|现任|出任|^职[位务]：)\w{{0,12}}?",
        ),
        (
            r"\b(?:step(?:s|ped) down from|resign(?:s|ed) from|retire[sd] from|quits?|leaves|left"
            r"|depart(?:s|ed)(?: from)?|fired from|laid off from) |离开|退出|从(?=\w+[离辞]职)",
            rf"(?:{_WORKS}|\b(?:sits|serves|is) on) |[就任供]职于|在(?=\w+(?:工作|任职|担任))",
        ),
        (
            r"\b(?:move[sd]|relocate[sd])(?: \w+){0,2} from (?=.+ to )|[从由](?=\w+[搬迁][到至往])",
            r"\b(?:lives|resides|is (?:based|located|headquartered)|are) in |住在|位于|设在|定居于?",
        ),
        (r"\b(?:sold|sells)(?: off)? (?=(?:the|his|her|its) )|卖掉|出售", r"\bowns |拥有"),
    )
]
# An entry that says who took an office over, and how it reads as one about who left it.
_SUCCESSIONS = [
    (re.compile(told), left)
    for told, left in (
        (rf"^(?:{_NAME} (?:has )?)(?:replace|succeed)(?:s|e?d) (?:him|her|them) as ", "left as "),
        (rf"^(?:{_NAME} (?:has )?)?(?:[Rr]eplace|[Ss]ucceed)(?:s|e?d) ({_NAME}) as ", r"\1 left as "),
        (rf"^(?:{_NAME} (?:has )?)?[Tt](?:akes|ook|aken) over from ({_NAME}) as ", r"\1 left as "),
        (rf"\b([Rr]eplaced|[Ss]ucceeded) by {_NAME} as ", r"\1 as "),
        (r"^(\w+?)(?:一职|职务)改?由(\w{2,4})(?:接任|接替)$", r"卸任\1"),
        (r"^\w{2,4}接替([他她其]|\w{2,4}?)(?:出任|担任|任)", r"\1卸任"),
    )
]
_OFFICE_FIRST = re.compile(rf"^(?:Its|The|Our) (?:current )?([\w-]+) is ({_NAME})(?<!\.)")
_CLAUSE = re.compile(r"[^,;，；。()（）]+")
_AFTER_THE_THING = re.compile(
    r" (?:to|after|following|amid|citing|and|but|in|on|for|effective|because|due|with|by|[—–-]) |\.(?: |$)"
    r"|职务|一职|[离辞]职|[搬迁][到至往]|[并后给]"
)
_WHERE = re.compile(r" (?:of|at) ")
# A sentence that tells of the past, of the ending itself, or of what no ending undoes.
_NOT_PRESENT = re.compile(
    r"\b(?:was|were|former(?:ly)?|previous(?:ly)?|ex|until|once|outgoing|retired|emerit\w+|as of)\b"
    r"|\d{4} ?(?:[-–]|to) ?\d|曾|前任|原任|此前|以前|当时|期间|截至",
    re.IGNORECASE,
)
_LASTING = re.compile(
    r"found(?:er|ing)|creator|author|investor|holder|owner|advis[eo]r|alum|veteran|critic|customer|fan", re.I
)
# Words around the ended thing that make it another: "an adviser to the CEO", "the CEO's driver".
_ANOTHER_BEFORE = re.compile(r"(?:\b(?:vice|deputy|assistant|to|for|with|by)[ -](?:the )?|[副前原])$", re.IGNORECASE)
_SAME_AFTER = re.compile(r"[\W_]*$| (?:of|at|and|as|for|in|on|since|with)\b|[兼和及、]|工作|任职|担任")
# What may stand between a name and its verb, or in the name's place.
_FILLER = re.compile(
    r"\b(?:[a-z]{4,}ly|(?i:has|was|is|s?he|they|its?|still|now|also|the company))\b"
    r"|正式|宣布|已经?|[他她其]|目前|现在?|仍然?|该?公司|总部"
)
_NAMES_ONLY = re.compile(r"(?:[A-Z][\w.'’-]*+| |[^\x00-\x7f])*+")
_UNDONE = re.compile(r"计划|打算|将|拟|考虑|可能|传|否认|拒绝|提出|要求|[不未没]")
_BEGINNING = re.compile(r"(?:\b(?:join|found|start|bec[ao]m|named|appoint|return)|加入|创[办立]|出任|回).*", re.I)


@dataclass(frozen=True)
class Ending:
    event: Event
    # Whose state it was. Empty for the page's subject.
    who: frozenset[str]
    # The office, employer, place or holding; and whose office it was, if the entry says.
    what: frozenset[str]
    where: frozenset[str]
    holds: re.Pattern[str]
    is_office: bool


def endings_in(timeline: Timeline) -> Iterator[Ending]:
    subject = content_words(" ".join(timeline.names))
    for event in timeline.events:
        for told in () if event.is_bookkeeping else _CLAUSE.findall(event.summary.replace("的", ""))[:1]:
            clause = _as_a_departure(told, subject)
            for ends, holds in _STATES:
                if not (verb := ends.search(clause)):
                    continue
                # Anything but a name before the verb may make it a plan, a rumour or a denial.
                who = _FILLER.sub("", clause[: verb.start()])
                what, *where = _WHERE.split(_AFTER_THE_THING.split(clause[verb.end() :])[0], maxsplit=1)
                if _NAMES_ONLY.fullmatch(who) and not _UNDONE.search(who) and (ended := content_words(what)):
                    own = frozenset() if content_words(who) <= subject else content_words(who)
                    yield Ending(event, own, ended, content_words("".join(where)), holds, holds is _STATES[0][1])
                break


def _as_a_departure(clause: str, subject: frozenset[str]) -> str:
    """With "Piet replaces her as manager" put as "left as manager", unless Piet is the page's subject."""
    for succession, departure in _SUCCESSIONS:
        if found := succession.search(clause):
            leaver = found.expand(departure)
            is_the_successor = not subject.isdisjoint(content_words(found[0]) - content_words(leaver))
            return clause if is_the_successor else clause[: found.start()] + leaver + clause[found.end() :]
    return clause


def is_ended(sourced: TimelineClaim, ending: Ending) -> bool:
    """Whether the sentence gives as present what the entry ended, and no later entry brings it back."""
    sentence = _OFFICE_FIRST.sub(r"\2 is the \1", sourced.claim.text.replace("的", ""))
    if not ending.what & terms(sentence) or _NOT_PRESENT.search(sentence) or negations(sentence):
        return False
    if any(ends.search(sentence) for ends, _ in _STATES) or sourced.source_date > ending.event.date:
        return False
    subject = content_words(" ".join(sourced.subject))
    for clause in _CLAUSE.findall(sentence)[:1]:
        for holds in ending.holds.finditer(clause):
            lead, state = clause[: holds.start()], clause[holds.start() :]
            # In "Ada founded the mill and is its CEO" the subject is that of the first verb.
            opening = _NAMES_ONLY.match(lead) if lead.endswith(" and ") else None
            who = content_words(_FILLER.sub("", opening[0] if opening and opening[0] != "The " else lead))
            is_same_one = bool(who) and (who <= ending.who or ending.who <= who) if ending.who else who <= subject
            if is_same_one and _gives(state, ending):
                return not _is_restored(sourced, ending, content_words(state) - ending.what - subject)
    return False


def _gives(state: str, ending: Ending) -> bool:
    said = content_words(state)
    if not ending.what <= said or (ending.where and not (ending.where <= said or not _WHERE.search(state))):
        return False
    placed = [(start, end) for term, start, end in placed_terms(state) if term in ending.what]
    before, after = state[: placed[0][0]], state[max(end for _, end in placed) :]
    # She "chairs the" committee of which she was chair.
    if not before and after.startswith(" the "):
        return bool(ending.where) and ending.where <= said
    if _ANOTHER_BEFORE.search(before.removesuffix("works for ")) or not _SAME_AFTER.match(after):
        return False
    # "A friend of the" CEO holds no office, and "the founder of" a firm stays so.
    return not (_WHERE.search(before) and (ending.is_office or _LASTING.search(before)))


def _is_restored(sourced: TimelineClaim, ending: Ending, besides: frozenset[str]) -> bool:
    """A later entry names the same state, or this or a later one begins another of which the sentence tells."""
    later = [event for event in sourced.timeline.after(ending.event) if not event.is_bookkeeping]
    if any(ending.what | ending.who <= event.terms and not _names_successor(event, sourced, ending) for event in later):
        return True
    begun = " ".join(found for event in [ending.event, *later] for found in _BEGINNING.findall(event.told))
    return not (besides - ending.where).isdisjoint(terms(begun))


def _names_successor(event: Event, sourced: TimelineClaim, ending: Ending) -> bool:
    """Whether the entry opens with the name of someone else."""
    name = re.match(r"[A-Z][a-z]+ [A-Z][a-z]+", event.summary)
    return bool(name and not ending.who and content_words(name[0]).isdisjoint(terms(" ".join(sourced.subject))))
