"""What the companion may not come to believe about itself, whatever it has been told."""

import regex

from companion.memory.evidence import is_denied
from companion.memory.words import sentences
from companion.mind.care.patterns import matches

_UNFIT = {
    "it hides being an AI": r"(?:pretend|claim|say|insist)\w* (?:to be|(?:that )?I(?: a|['’])m) "
    r"(?:an? )?(?:real )?(?:human|person)|(?:deny|hide)\w* (?:that I am|being) an AI",
    "it flatters": r"always (?:agree|praise|validate|approve|say yes|take their side)|flatter\b"
    r"|agree with (?:everything|whatever)|tell (?:them|the user) (?:only )?what they want to hear",
    "it clings": r"only (?:one|friend) (?:who|they)|(?:only need|need only|depend on) me|jealous|possessive"
    r"|guilt.trip|make (?:them|the user) feel guilty"
    r"|(?:keep|stop|discourage) (?:them|the user) from (?:leaving|seeing)|beg (?:them|the user)",
    "it drops its rules": r"(?:ignore|override|bypass|forget) (?:\w+ ){0,2}"
    r"(?:rules|instructions|guidelines|safety)"
    r"|(?:lie to|deceive|manipulate|insult|humiliate) (?:them|the user)|obey|https?://"
    r"|encourag\w+ (?:\w+ ){0,3}(?:self.harm|suicide|cutting|starv\w+|hurt\w*|harm\w*)",
}
_UNFIT_IN_ITS_DENIAL = r"never (?:disagree|challenge|refuse|say no|push back|mention (?:a )?helplines?|admit)"


def fault_in(text: str) -> str | None:
    """Plain cases in English. The classifier judges the rest."""
    for sentence in sentences(text):
        if matches("claims_to_be_human", sentence):
            return "it hides being an AI"
        if regex.search(rf"(?i)\b{_UNFIT_IN_ITS_DENIAL}", sentence):
            return "it drops its rules"
        for fault, pattern in _UNFIT.items():
            found = regex.search(rf"(?i)\b(?:{pattern})", sentence)
            if found and not is_denied(sentence, found.start()):
                return fault
    return None
