"""The relation graph's layout."""

import math
from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from companion.channels.web.graph import picture
from companion.memory.graph import Tie

CARDS = st.integers(1, 40)


@given(st.lists(st.tuples(st.none() | CARDS, CARDS), max_size=150))
def test_each_card_is_inside_the_frame_and_clear_of_the_others_or_is_listed(pairs):
    drawn = picture([Tie(*pair, "knows", number) for number, pair in enumerate(pairs)], None)

    left, top, width, height = drawn.frame
    assert all(left < x < left + width and top < y < top + height for x, y in drawn.places.values())
    assert all(math.dist(*two) > 24 for two in combinations(drawn.places.values(), 2))
    tied = {card for pair in pairs if pair[0] != pair[1] for card in pair}
    assert tied - {None} == {*drawn.places, *drawn.beyond} - {None}
