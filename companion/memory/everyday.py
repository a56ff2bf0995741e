"""English words so common in talk that sharing one says nothing about where a text came from.

None of them names a topic: "dog" and "coffee" are common too, but may be just what someone wants forgotten.
"""

import re

_EVERYDAY = """able absolutely actually afternoon ago ahead almost along already always amazing another
    answer anyone anything anyway around ask away awesome back bad beautiful begin believe best better big bit
    both bring busy call came care certainly chance change chat check choice come congratulations cool couple
    course day definitely different done down during each early easy either else end enjoy enough even evening
    ever every everyone everything exactly exciting fact far fantastic favorite favourite feel felt few find
    fine first found full fun gave get getting give glad go going gone good got great guess half happen happy
    hard hear heard hello help hey hi hope hour idea important interesting keep kept kind knew know known last
    late lately later learn least leave left less let life like little live long look lot love lovely made
    make many matter may maybe mean meant mention might mind minute moment month morning much must name near
    need never new news next nice night no not note nothing now off often oh ok okay old once one only other
    out over own part past people perfect perhaps person place plan please point pretty probably put question
    quick quite rather ready real really reason recently remember rest right said same saw say see seem seen
    share show simple since small someone something sometimes soon sorry sound special spend start stay still
    stop sure take talk tell thank thing think though thought three through time today together told tomorrow
    tonight took try tried turn two under understand until up use user usually wait want way week weekend
    welcome well went whole wish without wonder wonderful word work worry wow wrong yeah year yes yesterday
    yet"""


def _stem(word: str) -> str:
    return re.sub(r"(?<=\w\w)(?:ing|ed|es|s|e)$", "", word)


_STEMS = frozenset(map(_stem, _EVERYDAY.split()))


def is_everyday(word: str) -> bool:
    return _stem(word) in _STEMS
