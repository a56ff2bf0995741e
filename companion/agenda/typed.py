"""Takes a priority, an amount or a notice out of what the user typed. Each returns the rest with it."""

import unicodedata
from decimal import Decimal
from functools import cache

import regex

from companion.agenda.items import HIGH, LOW, NORMAL

_PRIORITY = regex.compile(
    r"""(?ix)(?<!\S)(?:
    (?<high>!(?:high|!{0,2})|\(?high[ -]priority\)?|priority:?\ high|\(?urgent(?:ly)?\)?|عاجل|أولوية\ عالية)
    |(?<low>!low|\(?low[ -]priority\)?|priority:?\ low|أولوية\ منخفضة)
    |!normal|normal\ priority|priority:?\ normal|أولوية\ عادية)[,:]?(?!\S)"""
)
_NOTICE = regex.compile(
    r"""(?ix)(?:with\ )?(?<count>\d{1,3})\ (?:days?|(?<weeks>weeks?))['’]?\ notice
    |(?:notice:?|تنبيه(?:\ قبل)?)\ (?<count>\d{1,3})
    (?:\ (?:days?|(?<weeks>weeks?)|أيام|ايام|يوم\w*))?(?!\w)"""
)
_NUMBER = r"(?<number>\d{1,3}(?:[,.٬]\d{3}){1,3}(?:[.,٫]\d{1,2})?|\d{1,12}(?:[.,٫]\d{1,3})?)"
_NAMES = "dollars?|euros?|pounds?|dirhams?|riyals?|dinars?|kr|درهم|دراهم|ريال|دينار|دنانير|دولار|يورو"
# Such codes are taken only in capitals: the others are words too.
_ANY_CASE = "usd|eur|gbp|aed|sar|qar|kwd|bhd|omr|chf|nok|sek|dkk|inr|jpy|aud"
_THOUSANDTHS = ("KWD", "BHD", "OMR", "JOD", "DINAR", "DINARS", "دينار", "دنانير")


def take_priority(text: str) -> tuple[int | None, str]:
    if not (found := _PRIORITY.search(text)):
        return None, text
    return HIGH if found["high"] else LOW if found["low"] else NORMAL, _without(found)


def take_notice(text: str) -> tuple[int | None, str]:
    if not (found := _NOTICE.search(text)):
        return None, text
    return int(found["count"]) * (7 if found["weeks"] else 1), _without(found)


def take_amount(text: str) -> tuple[str, str, str]:
    """The amount and its currency. A number counts with a currency, or with cents that no month has."""
    if not (found := _amount().search(text)):
        return "", "", text
    currency = found["currency"] or ""
    currency = currency.upper() if regex.fullmatch(rf"(?i){_ANY_CASE}", currency) else currency
    digits = "".join(str(unicodedata.decimal(each, each)) for each in found["number"])
    *groups, last = regex.split(r"[,.٬٫]", digits)
    has_fraction = bool(groups) and (
        len(last) < 3 or (currency.upper() in _THOUSANDTHS and "," not in digits)
    )
    amount = Decimal("".join(groups) + "." * has_fraction + last)
    return str(amount), currency, _without(found)


@cache
def _amount() -> regex.Pattern[str]:
    from babel.core import get_global

    codes = {
        code for used in get_global("territory_currencies").values() for code, _, end, _ in used if not end
    }
    currency = (
        rf"(?<currency>\p{{Sc}}|(?<!\p{{L}})(?:{'|'.join(codes)}|(?i:{_ANY_CASE}|{_NAMES}))(?!\p{{L}}))"
    )
    cents = r"(?<number>\d{1,12}[.,٫](?:00|1[3-9]|[2-9]\d))(?![\w.,/-]*\w)"
    start = r"(?<![\w.,/-])"
    return regex.compile(rf"{start}{_NUMBER} ?{currency}(?!\d)|{currency} ?{_NUMBER}(?!\d)|{start}{cents}")


def _without(found: regex.Match[str]) -> str:
    before, after = found.string[: found.start()], found.string[found.end() :]
    return f"{before.rstrip(' ,،')} {after.lstrip(' ,،')}".strip()
