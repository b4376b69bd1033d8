"""`hadoop fs -find`, with all of Hadoop's expressions: -name, -iname, -print and -print0."""

from collections.abc import Callable
from functools import partial
from itertools import takewhile

from . import globs
from .call import Call
from .errors import BadUsage
from .locations import Location

_Term = Callable[[Location], bool]
_ENDINGS = {"-print": "\n", "-print0": "\0"}


def find(call: Call) -> None:
    paths = list(takewhile(lambda word: not word.startswith("-"), call.operands))
    terms = _terms(call.operands[len(paths) :])

    def search(top: Location) -> None:
        for place in top.tree():
            all(term(place) for term in terms)

    call.each(call.expand(paths or ["."]), search)


def _terms(words: list[str]) -> list[_Term]:
    terms: list[_Term] = []
    prints = False
    while words:
        word, *words = words
        if word in _ENDINGS:
            terms.append(partial(_show, _ENDINGS[word]))
            prints = True
        elif word in ("-name", "-iname") and words:
            fold = str.lower if word == "-iname" else str.__str__
            terms.append(_name_test(words.pop(0), fold))
        elif word not in ("-a", "-and"):
            raise BadUsage(f"Unexpected argument: {word}")
    return terms if prints else [*terms, partial(_show, "\n")]


def _show(ending: str, place: Location) -> bool:
    print(place, end=ending)
    return True


def _name_test(pattern: str, fold: Callable[[str], str]) -> _Term:
    names = [globs.parse_name(each) for each in globs.expand_braces(fold(pattern))]
    return lambda place: any(
        name == fold(place.name)
        if isinstance(name, str)
        else name.fullmatch(fold(place.name))
        for name in names
    )
