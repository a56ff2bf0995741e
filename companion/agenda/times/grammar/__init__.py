"""The phrases that speak of time, written once for every language."""

from companion.agenda.times.grammar import clock, dates, lengths
from companion.agenda.times.grammar.phrases import Form

FORMS: list[Form] = [*clock.form.all, *dates.form.all, *lengths.form.all]
