"""Tells small talk from substance, with no model. In doubt, a message has substance."""

import regex

_SMALL_TALK = frozenset(
    """a again ah alright and are awesome bye cheers cool day do evening going good goodnight got great haha
    hahaha hello hey hi hm hmm how is it k kk later lol lot morning much nah nice night no nope np oh ok okay
    perfect please right s see so sounds sure thank thanks that there thx too ty up very well what wow yeah
    yep yes yo you yup
    شكرا شكرًا مرحبا أهلا اهلا نعم لا تمام طيب حسنا صباح مساء الخير سلام
    danke hallo ja nein merci salut oui non gracias hola sí vale""".split()  # noqa: SIM905
)
_MAX_WORDS = 6


def is_small_talk(text: str) -> bool:
    said = regex.findall(r"[\w\p{M}]+", text[:200].lower())
    return len(text) < 200 and len(said) <= _MAX_WORDS and _SMALL_TALK.issuperset(said)
