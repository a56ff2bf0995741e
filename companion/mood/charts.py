"""Draws the diary as a PNG, sized for a phone. A day with no entry is left empty, never filled in."""

import io
from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from statistics import fmean
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from companion.mood.entries import Entry
from companion.mood.lettering import Lettering
from companion.mood.periods import Period
from companion.mood.wording import Wording, areas, feelings


class Palette(NamedTuple):
    paper: str
    ink: str
    faint: str
    rule: str


LIGHT = Palette("#fdfcfa", "#26232e", "#6d6878", "#e7e4e0")
DARK = Palette("#211f27", "#ece9f1", "#a6a1b1", "#3a3743")
INCHES, DPI = (5.4, 6.75), 200  # 1080 by 1350 pixels.
LEFT, RIGHT = 0.06, 0.94
PLOT = (0.17, 0.395, RIGHT - 0.17, 0.44)
TOP_WORDS = 4
WORD_WIDTH = 0.235  # Of the page.
TREND_DAYS = 2  # On each side.


def draw(period: Period, entries: Sequence[Entry], wording: Wording, palette: Palette = LIGHT) -> bytes:
    chart = _Chart(period, entries, wording, palette)
    chart.heading()
    {"week": chart.week, "month": chart.month, "year": chart.year}[period.name]()
    chart.legend()
    chart.top_words(LEFT, "mood_feelings", feelings(entries), lambda entry: entry.labels)
    chart.top_words(0.53, "mood_areas", areas(entries), lambda entry: entry.associations)
    with io.BytesIO() as png:
        chart.figure.savefig(png, format="png", pil_kwargs={"compress_level": 3})
        return png.getvalue()


class _Chart:
    def __init__(self, period: Period, entries: Sequence[Entry], wording: Wording, palette: Palette) -> None:
        self._paper, self._ink, self._faint, self._rule = palette
        self.figure = Figure(figsize=INCHES, dpi=DPI, facecolor=self._paper)
        self._period = period
        self._entries = entries
        self._wording = wording
        self._texts = wording.texts
        self._vocabulary = wording.vocabulary
        self._write = Lettering(self.figure, self._ink).write
        self._days: dict[date, list[Entry]] = defaultdict(list)
        for entry in entries:
            self._days[entry.time.astimezone(wording.zone).date()].append(entry)
        self._means = {day: fmean(entry.valence for entry in some) for day, some in self._days.items()}

    def heading(self) -> None:
        first, last = (self._wording.day(day, "d MMM y") for day in (self._period.first, self._period.last))
        self._write(LEFT, 0.945, self._texts(f"chart_{self._period.name}"), 20, weight="bold")
        self._write(LEFT, 0.902, f"{first} – {last}", 11, color=self._faint)
        if not self._entries:
            self._write(LEFT, 0.868, self._texts("chart_empty"), 11, color=self._faint)
            return
        counts = {"count": len(self._entries), "days": len(self._days), "all": len(self._period.days)}
        mean = fmean(entry.valence for entry in self._entries)
        self._write(LEFT, 0.868, self._texts("chart_counts", **counts), 11, color=self._faint)
        self._write(RIGHT, 0.945, f"{mean:.1f} / 7", 17, weight="bold", ha="right")
        self._write(
            RIGHT,
            0.902,
            self._texts.word(self._vocabulary.valence(mean).name),
            11,
            width=0.36,
            color=self._faint,
            ha="right",
        )

    def week(self) -> None:
        """A row for each day, and each entry at its hour."""
        days = self._period.days
        axes = self._axes((-0.7, 24.7), (len(days) - 0.5, -0.5))
        self._mark(axes, {hour: f"{hour:02}:00" for hour in range(0, 25, 6)}, {})
        self._mark(axes, {}, {row: self._wording.day(day, "EEE d") for row, day in enumerate(days)})
        axes.hlines(range(len(days)), 0, 24, color=self._rule, linewidth=1.5, zorder=1)
        local = [entry.time.astimezone(self._wording.zone) for entry in self._entries]
        # Height says the same as colour, so the chart reads in grey too.
        rows = [
            days.index(t.date()) - 0.085 * (e.valence - 4) for t, e in zip(local, self._entries, strict=True)
        ]
        size = float(np.clip(9000 / max(len(rows), 1), 9, 190))
        self._dots(
            axes, [t.hour + t.minute / 60 for t in local], rows, [e.valence for e in self._entries], size
        )

    def month(self) -> None:
        """Each day's mean and range, and a moving average that breaks where days are missing."""
        days = self._period.days
        axes = self._axes((-0.9, len(days) - 0.1), (0.6, 7.4))
        weeks = {x: self._wording.day(days[x], "d MMM") for x in range(len(days) - 2, -1, -7)}
        self._mark(axes, weeks, {valence: str(valence) for valence in range(1, 8)})
        axes.hlines(
            range(1, 8), -0.9, len(days), color=self._rule, linewidth=[0.8] * 3 + [2] + [0.8] * 3, zorder=1
        )
        logged = {x: day for x, day in enumerate(days) if day in self._days}
        lows, highs = (
            [pick(e.valence for e in self._days[day]) for day in logged.values()] for pick in (min, max)
        )
        axes.vlines([*logged], lows, highs, color=self._rule, linewidth=6.5, capstyle="round", zorder=2)
        known = [x for x in range(len(days)) if x in logged or {x - 1, x + 1} <= logged.keys()]
        trend = [self._trend(day) if x in known else np.nan for x, day in enumerate(days)]
        axes.plot(trend, color=self._ink, linewidth=1.8, solid_capstyle="round", zorder=3)
        means = [self._means[day] for day in logged.values()]
        self._dots(axes, [*logged], means, means, 62)
        self._write(RIGHT, 0.335, self._texts("chart_month_key"), 9, color=self._faint, ha="right")

    def year(self) -> None:
        """A row for each month, and a square for each day."""
        days = self._period.days
        months = [day for day in days if day.day == 1]
        axes = self._axes((0.5, 31.5), (len(months) - 0.5, -0.5))
        names = {row: self._wording.day(month, "LLL") for row, month in enumerate(months)}
        self._mark(axes, {day: str(day) for day in (1, 5, 10, 15, 20, 25, 30)}, names)
        corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (0.41, 0.42)
        cells = [corners + (day.day, months.index(day.replace(day=1))) for day in days]  # noqa: RUF005
        fills = [self._colour(self._means[day]) if day in self._means else self._paper for day in days]
        edges = [self._rule if fill == self._paper else fill for fill in fills]
        axes.add_collection(PolyCollection(cells, facecolors=fills, edgecolors=edges, linewidths=0.6))

    def legend(self) -> None:
        valences = self._vocabulary.valences
        axes = self._axes((0.5, 7.5), (0, 1), (LEFT, 0.285, RIGHT - LEFT, 0.027))
        axes.bar(range(1, 8), 1, width=0.97, color=[valence.colour for valence in valences])
        for number in range(1, 8):
            x = LEFT + (number - 0.5) * (RIGHT - LEFT) / 7
            self._write(
                x,
                0.2975,
                str(number),
                9,
                color=LIGHT.paper if number in (1, 2, 7) else LIGHT.ink,
                ha="center",
            )
        self._write(LEFT, 0.264, self._texts.word(valences[0].name), 9.5, width=0.4, color=self._faint)
        self._write(
            RIGHT, 0.264, self._texts.word(valences[-1].name), 9.5, width=0.4, color=self._faint, ha="right"
        )

    def top_words(
        self,
        left: float,
        title: str,
        counts: Sequence[tuple[str, int]],
        words_of: Callable[[Entry], Sequence[str]],
    ) -> None:
        """Each bar has the colour of the mood that goes with its word."""
        self._write(left, 0.205, self._texts(title), 12, weight="bold")
        if not counts:
            self._write(left, 0.163, "–", 11, color=self._faint)
            return
        axes = self._axes(
            (0, counts[0][1]), (TOP_WORDS - 0.5, -0.5), (left + WORD_WIDTH + 0.01, 0.03, 0.09, 0.152)
        )
        for row, (word, count) in enumerate(counts[:TOP_WORDS]):
            mean = fmean(entry.valence for entry in self._entries if word in words_of(entry))
            axes.barh(row, count, height=0.55, color=self._colour(mean))
            self._write(left, 0.163 - 0.038 * row, self._texts.word(word), 10.5, width=WORD_WIDTH)
            self._write(left + 0.41, 0.163 - 0.038 * row, str(count), 9.5, color=self._faint, ha="right")

    def _trend(self, day: date) -> float:
        around = (day + timedelta(offset) for offset in range(-TREND_DAYS, TREND_DAYS + 1))
        return fmean(self._means[each] for each in around if each in self._means)

    def _colour(self, valence: float) -> str:
        return self._vocabulary.valence(valence).colour

    def _dots(
        self, axes: Axes, xs: Sequence[float], ys: Sequence[float], valences: Sequence[float], size: float
    ) -> None:
        axes.scatter(
            xs,
            ys,
            size,
            [*map(self._colour, valences)],
            edgecolors=self._ink,
            linewidths=size**0.5 / 25,
            zorder=4,
        )

    def _axes(
        self, xs: tuple[float, float], ys: tuple[float, float], box: tuple[float, float, float, float] = PLOT
    ) -> Axes:
        axes = self.figure.add_axes(box, xlim=xs, ylim=ys)
        axes.set_axis_off()
        return axes

    def _mark(self, axes: Axes, below: dict[int, str], beside: dict[int, str]) -> None:
        """In place of ticks, which take longer to lay out than all the rest."""
        on_page = (axes.transData + self.figure.transFigure.inverted()).transform
        for x, text in below.items():
            self._write(on_page((x, 0))[0], PLOT[1] - 0.022, text, 9.5, color=self._faint, ha="center")
        for y, text in beside.items():
            self._write(
                PLOT[0] - 0.012, on_page((0, y))[1], text, 10, width=0.155, color=self._faint, ha="right"
            )
