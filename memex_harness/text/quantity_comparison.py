"""Whether evidence gives the numbers that a claim states, and in the same roles."""

import functools
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from memex_harness.languages import words
from memex_harness.regex import regex
from memex_harness.text.agreement import agrees, is_implied
from memex_harness.text.common_words import FUNCTION_TERMS
from memex_harness.text.language import is_foreign
from memex_harness.text.measures import measures_of, ratios
from memex_harness.text.number_context import are_of_two_owners, is_negated, likeness, words_around, words_of_clause
from memex_harness.text.quantities import quantities
from memex_harness.text.quantity import TIMES, Quantity

# Shares of the words around a number that stand around another as well. With the first, that may be the same number
# converted; with the second, it is what the source says instead; with the third, the sentence is otherwise a copy.
_NEARLY_THE_ROLE, _SAME_ROLE, _COPIED = 0.3, 0.5, 0.65
# Among more numbers than these, any other follows from some two by chance.
_MOST_OPERANDS = 5
_LONGEST_LIST, _MOST_RIVALS, _MOST_COMPARED = 20, 60, 200
_YEARS, _ANY_COUNTER = words("dates.YEARS"), words("units.ANY_COUNTER")
_ITEM_END = regex("[\n、]")


@dataclass(frozen=True, slots=True)
class Mismatch:
    stated: Quantity
    # The evidence's number in the same role; None if it has none.
    given: Quantity | None
    # False where only a reader can tell: the evidence has the number in another role, or may have it in another form.
    is_sure: bool = True

    @property
    def wordings(self) -> tuple[str, str]:
        """The two as written, with their limits, signs and units where those matter."""
        stated, given = self.stated, self.given
        if given and (given.values == stated.values or (given.unit != stated.unit and ratios(stated.unit, given.unit))):
            return stated.phrase, given.phrase
        ours, theirs = (
            "" if not each else each.phrase if each.unit == "%" else each.written for each in (stated, given)
        )
        return ours, theirs


def mismatches(
    claim: str, passage: str, excuses: Callable[[Quantity], bool] = lambda _quantity: False
) -> Iterator[Mismatch]:
    """The claim's numbers and dates that the passage does not give, less those that it is silent on and are excused."""
    found: dict[int, Mismatch] = {}
    misplaced: dict[int, Mismatch] = {}
    for stated in quantities(claim):
        # The parts of a date have one start.
        if (
            stated.start in found
            or (stated.kind == "vague" and not 1 < stated.values[0] < 100)
            or is_copied(stated, claim, passage)
        ):
            continue
        if twins := [given for given in quantities(passage) if agrees(stated, given)]:
            if other := _in_its_role(stated, claim, twins, passage):
                misplaced[stated.start] = other
        elif not is_implied(stated, passage) and (other := _not_given(stated, claim, passage, excuses)):
            found[stated.start] = other
    rightly_stated = [each for each in quantities(claim) if each.start not in misplaced] if misplaced else []
    for start, other in misplaced.items():
        if not any(other.given and agrees(each, other.given) for each in rightly_stated):
            found.setdefault(start, other)
    return (found[start] for start in sorted(found))


def is_given(quantity: Quantity, text: str) -> bool:
    return any(agrees(quantity, given) for given in quantities(text)) or is_implied(quantity, text)


def respelt(claim: str, passage: str) -> str:
    """The claim with each number as the passage spells it, or blanked if the passage only implies it.

    A number that is right then counts as no missing word.
    """
    parts, end = [], 0
    for stated in quantities(claim):
        is_measure = bool(measures_of(stated.unit)) and claim.startswith(stated.phrase, stated.start)
        own = stated.phrase if is_measure else stated.written
        if stated.start < end or stated.kind in ("vague", "code") or own in passage:
            continue
        given = next((given for given in quantities(passage) if agrees(stated, given)), None)
        if given and is_measure and stated.unit != given.unit and 1 in ratios(stated.unit, given.unit):
            spelling = given.phrase
        elif (own := stated.written) in passage:
            continue
        elif given and given.kind == stated.kind and (not stated.date or stated.date == given.date):
            spelling = given.written if given.written.isascii() else f" {given.written} "
        elif stated.kind == "amount" and is_given(stated, passage):
            spelling = " "
        else:
            continue
        parts += [claim[end : stated.start], spelling]
        end = stated.start + len(own)
    return "".join([*parts, claim[end:]])


def is_copied(stated: Quantity, claim: str, passage: str) -> bool:
    """With the words on both sides. Most numbers are, and then the passage need not be read."""
    reach = 20 if claim.isascii() else 8
    is_inside = stated.start >= 2 and stated.end + 2 <= len(claim)
    return is_inside and claim[max(0, stated.start - reach) : stated.end + reach] in passage


@functools.lru_cache(maxsize=4)
def _spare_numbers(claim: str, passage: str) -> list[Quantity]:
    """The passage's that the claim does not state. Of very many, none can be told to be the one meant."""
    if len(numbers := quantities(passage)) > _MOST_COMPARED:
        return []
    return [given for given in numbers if not any(agrees(each, given) for each in quantities(claim))]


def _not_given(stated: Quantity, claim: str, passage: str, excuses: Callable[[Quantity], bool]) -> Mismatch | None:
    spare = _spare_numbers(claim, passage)
    alike = ((likeness(stated, claim, given, passage), given) for given in spare if is_like(stated, given))
    share, given = max(alike, key=lambda pair: pair[0], default=(0.0, None))
    # Versions, models and steps come in series, whose members are all spoken of in much the same words.
    is_of_a_series = stated.is_label and not stated.is_ordinal and (stated.kind != "code" or stated.values[0] < 1000)
    least = _COPIED if is_of_a_series or stated.kind == "vague" else _SAME_ROLE
    if given and share >= least and not are_of_two_owners(stated, claim, given, passage):
        return Mismatch(stated, given, _contradicts(stated, claim, given, passage, share))
    if _may_be_the_writers_own(stated) or excuses(stated):
        return None
    is_known_otherwise = stated.is_label and not (stated.is_ordinal and any(each.is_ordinal for each in spare))
    is_doubt = (
        is_known_otherwise or stated.is_interval or (stated.unit == "%" and stated.hedged and not stated.in_digits)
    )
    is_doubt |= any(each.limit and each.values == stated.values for each in quantities(passage))
    is_doubt |= any(each.unit == stated.unit and keeps_the_limit(stated, each) for each in spare)
    is_doubt = is_doubt or _may_be_worked_out(stated, passage) or is_foreign(claim)
    is_doubt = is_doubt or (share < _NEARLY_THE_ROLE and _may_be_converted(stated, claim, passage))
    return Mismatch(_lacking_part(stated, passage), None, not is_doubt)


def is_like(stated: Quantity, given: Quantity) -> bool:
    """Whether the one could stand in the other's place. The 12th ship is no count of ships."""
    if "code" in (stated.kind, given.kind):
        is_version = (
            stated.is_label
            and given.is_label
            and not any(each.kind == "code" and each.unit for each in (stated, given))
        )
        return is_version or (stated.kind == given.kind and stated.unit == given.unit)
    if stated.is_ordinal != given.is_ordinal and not stated.date:
        return False
    if "vague" in (stated.kind, given.kind):
        return stated.unit == given.unit != "" and given.values[0] > 1 and TIMES.isdisjoint((stated.kind, given.kind))
    if stated.kind != given.kind:
        # 2048 may be either.
        is_bare = not (stated.date or given.date) and min(stated.values[0], given.values[0]) >= 1000
        return is_bare and {stated.kind, given.kind} == {"year", "amount"} and stated.unit == given.unit
    if stated.kind in TIMES or stated.unit == given.unit or ratios(stated.unit, given.unit):
        return True
    if stated.in_digits != given.in_digits and (stated.is_label != given.is_label or _may_be_the_writers_own(stated)):
        return False
    if stated.values == given.values or (stated.is_label and given.is_label) or (stated.sign and given.sign):
        return True
    return "%" not in (stated.unit, given.unit) and not (_counts(stated) and _counts(given))


def _counts(quantity: Quantity) -> str:
    """Its measure, or the thing that it counts. Empty if the text does not say."""
    is_said = measures_of(quantity.unit) or not (quantity.unit in FUNCTION_TERMS or quantity.unit in _ANY_COUNTER)
    return quantity.unit if is_said and quantity.kind == "amount" else ""


def _contradicts(stated: Quantity, claim: str, given: Quantity, passage: str, share: float) -> bool:
    """Of two numbers in one role. A rule may be put either way round, and "over 100" is true of 500."""
    ours, theirs = stated.values[0], given.values[0]
    is_turned_round = bool(stated.limit) and ours == theirs and stated.unit == given.unit
    is_of_one_thing = (
        stated.kind != "amount"
        or ours == theirs
        or _counts(stated) == _counts(given)
        or ratios(stated.unit, given.unit)
    )
    if (is_turned_round or not is_of_one_thing) and share < _COPIED:
        return False
    if is_turned_round and (is_negated(stated, claim) or is_negated(given, passage)):
        return False
    if keeps_the_limit(stated, given):
        return False
    return share >= _COPIED or not _may_be_worked_out(stated, passage)


def keeps_the_limit(stated: Quantity, given: Quantity) -> bool:
    """As 95 keeps "at least 90". Only a reader can tell whether that was fair to say."""
    return bool(stated.limit) and not given.limit and (given.values[0] > stated.values[0]) == (stated.limit == "above")


def _may_be_the_writers_own(stated: Quantity) -> bool:
    """A small count in words is as often the writer's own tally. So is the century or month of a story."""
    if stated.kind in ("code", "vague"):
        # A code with letters is a name.
        return stated.kind == "vague" or bool(stated.unit)
    if stated.kind == "amount":
        return not stated.in_digits and stated.unit != "%" and stated.values[0] <= 10
    return stated.kind == "century" or (stated.kind == "month" and stated.written.isascii() and not stated.in_digits)


def _may_be_worked_out(stated: Quantity, passage: str) -> bool:
    """As the length of a list, or from two of the passage's numbers."""
    value = stated.values[0]
    is_count = stated.kind == "amount" and value in range(3, _LONGEST_LIST + 1) and not measures_of(stated.unit)
    is_uncounted = all(given.unit != stated.unit for given in quantities(passage))
    if is_count and is_uncounted and len(_ITEM_END.findall(passage)) >= value - 1:
        return True
    operands = [given for given in quantities(passage) if given.kind in ("amount", "year")]
    if stated.kind not in ("amount", "year") or len(operands) > _MOST_OPERANDS:
        return False
    for one, other in itertools.combinations(operands, 2):
        low, high = sorted((one.values[0], other.values[0]))
        if one.unit != other.unit and "year" not in (one.kind, other.kind) and _counts(one) and _counts(other):
            continue
        shares = (low / high, 1 - low / high, high / low - 1) if low and stated.unit == "%" != one.unit else ()
        if value in (low + high, high - low) or any(abs(100 * share - value) < 1 for share in shares):
            return True
    total = sum(given.values[0] for given in operands)
    return (len(operands) > 1 and value == total) or (
        stated.unit == "%" and any(value + given.values[0] == 100 for given in operands)
    )


def _may_be_converted(stated: Quantity, claim: str, passage: str) -> bool:
    """Whether it may be the passage's number in a unit or a calendar that we do not know."""
    ours = words_around(stated, claim, 1)
    # A gloss in brackets repeats the number that it explains.
    is_gloss = claim[stated.start - 1] in "(（"
    for given in quantities(passage)[:_MOST_COMPARED] if is_gloss else _spare_numbers(claim, passage):
        if stated.kind in TIMES:
            # From the year of a reign, or from '89.
            is_apt = stated.kind == "year" and given.kind not in TIMES and (given.unit in _YEARS or not _counts(given))
        elif given.kind in TIMES:
            # An age, from a year.
            is_apt = stated.unit in _YEARS or not stated.unit
        else:
            is_apt = stated.unit != given.unit or stated.unit in _YEARS
        is_apt &= given.values[0] != 1 and given.kind != "code"
        if is_apt and len(ours & words_around(given, passage, 2)) >= _NEARLY_THE_ROLE * (len(ours) + 1):
            return True
    return False


def _lacking_part(stated: Quantity, passage: str) -> Quantity:
    """Of a date whose other parts the passage gives, its year alone."""
    year = f"{stated.date[0]:g}" if stated.date and stated.date[0] else ""
    if year and year in stated.written and any(given.date[1:] == stated.date[1:] for given in quantities(passage)):
        return replace(stated, kind="year", values=stated.date[:1], written=year)
    return stated


def _in_its_role(stated: Quantity, claim: str, twins: list[Quantity], passage: str) -> Mismatch | None:
    """Another number of the passage that has the claim's words, where this one is given only of something else.

    That is a figure from another row of a table, another person's number, or two numbers that have changed places.
    """
    if stated.kind not in ("amount", "year") or len(twins) > _MOST_RIVALS:
        return None
    thing = _counts(stated)
    rivals = [given for given in quantities(passage) if _counts(given) == thing and given not in twins]
    if not (rivals := [given for given in rivals if is_like(stated, given)]) or len(rivals) > _MOST_RIVALS:
        return None
    # The claim has the rival's number too, as a count of what the passage counts with this one.
    crossed = {each.values for each in quantities(claim) if thing and all(each.unit == twin.unit for twin in twins)}
    if all(_counts_another_thing(twin, stated) for twin in twins) and rivals[0].values in crossed:
        return Mismatch(stated, rivals[0])
    ours = words_of_clause(stated, claim)
    if all(each.start == stated.start or each.kind == "vague" for each in quantities(claim)):
        ours = ours | words_around(stated, claim, 4)
    if ours in (with_twins := [ours & words_of_clause(twin, passage) for twin in twins]):
        return None
    shared, rival = max(
        ((ours & words_of_clause(each, passage), each) for each in rivals), key=lambda pair: len(pair[0])
    )
    if len(shared) < _SAME_ROLE * len(ours) or not all(held < shared for held in with_twins):
        return None
    return Mismatch(stated, rival, bool(thing) and all(_counts_another_thing(twin, stated) for twin in twins))


def _counts_another_thing(twin: Quantity, stated: Quantity) -> bool:
    """In the same language, or else it may be the same thing translated."""
    is_plain = twin.unit.isascii() == stated.unit.isascii() and not (twin.is_label or measures_of(stated.unit))
    return is_plain and _counts(twin) not in (stated.unit, "")
