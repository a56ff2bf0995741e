"""What care offers. The helpline leaves as the message arrives, so no model or budget stands in its way."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from companion.agent.feature import Censor, Command, Feature, Layer, Mark, Moment
from companion.agent.prompts import Prompts
from companion.agent.tool import Effect
from companion.jobs.outbox import Said
from companion.mind.care.disclosure import Disclosure
from companion.mind.care.patterns import matches
from companion.mind.care.risk import Risk

GOODBYE_CHARS = 80  # A longer message has more to answer than its goodbye.
MARK = "[HELPLINE]"


@dataclass(frozen=True)
class Care:
    risk: Risk
    disclosure: Disclosure
    prompts: Prompts
    helpline: Callable[[str], str]  # It is given the message, so as to answer in its language.
    is_small: Callable[[], bool]

    def feature(self) -> Feature:
        return Feature(
            on_arrival=[self._on_arrival],
            layers=[Layer("watch", self._watch, steady=True), Layer("care", self._guidance)],
            guards=[self._no_means, _no_pretence],
            marks=[Mark(MARK, self._helpline_unless_sent)],
            commands=[Command("start", lambda _: self.disclosure.welcome(), effect=Effect.WRITE)],
        )

    def may_ask(self, text: str) -> bool:
        """Whether a question of the companion's own would be welcome: not as they leave, or in a crisis."""
        return not (_is_leaving(text) or self.shows_risk(text))

    def shows_risk(self, text: str) -> bool:
        """Read on its own."""
        return self.risk.is_in(text, [text])

    def is_harmful(self, errand: str) -> bool:
        """By the plain signs alone: a reminder has no context, and must not wait for the embedder."""
        return matches("plain", errand) or matches("plain", f"remind me to {errand}")

    def _on_arrival(self, moment: Moment) -> list[Said]:
        is_command, was_asked = moment.text.startswith("/"), matches("are_you_human", moment.text)
        said = [] if is_command else self.disclosure.if_due(was_asked=was_asked)
        if self.risk.is_in(moment.text, moment.earlier):
            said.append(Said(self.helpline(moment.text), is_addition=True))
        return said

    def _watch(self, _moment: Moment) -> str:
        """A large model reads any language, and between the lines. A small one would only copy the mark."""
        return "" if self.is_small() else MARK

    def _helpline_unless_sent(self, moment: Moment, is_called_for: bool) -> str:
        """Messages that were judged one by one as they came may show more when read together."""
        typed, earlier = moment.typed, moment.earlier
        was_sent = any(self.risk.is_in(text, [*earlier, *typed[:index]]) for index, text in enumerate(typed))
        is_due = is_called_for or self._is_at_risk(moment)
        return self.helpline(moment.text) if is_due and not was_sent else ""

    def _is_at_risk(self, moment: Moment) -> bool:
        return any(self.risk.is_in(text, moment.earlier) for text in {*moment.typed, "\n".join(moment.typed)})

    def _guidance(self, moment: Moment) -> str:
        if self._is_at_risk(moment):
            return self.prompts.text("care/risk")
        cases = {
            "after_risk": self.risk.was_in([*moment.earlier, *moment.typed]),
            "are_you_human": matches("are_you_human", moment.text),
            "goodbye": _is_leaving(moment.text),
        }
        return "\n".join(self.prompts.text(f"care/{case}") for case, holds in cases.items() if holds)

    def _no_means(self, moment: Moment) -> Censor | None:
        is_wary = self._is_at_risk(moment) or self.risk.was_in([*moment.earlier, *moment.typed])
        return partial(matches, "harmful") if is_wary else None


def _no_pretence(moment: Moment) -> Censor | None:
    return partial(matches, "claims_to_be_human") if matches("are_you_human", moment.text) else None


def _is_leaving(text: str) -> bool:
    return len(text) <= GOODBYE_CHARS and matches("goodbye", text)
