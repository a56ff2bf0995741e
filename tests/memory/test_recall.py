from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from companion.memory.cards import slug_of
from companion.memory.evidence import find_quote
from tests.fakes.server import free_port
from tests.harness import texts


async def test_a_fact_is_found_by_keyword_at_once_and_by_meaning_once_indexed(user):
    user.memory.remember("Drives a blue Skoda")
    user.memory.remember("Bakes sourdough on Sundays")
    assert texts(user.memory.recall("driving")) == ["Drives a blue Skoda"]
    assert user.memory.recall("which car?") == []

    await user.wait()

    assert texts(user.memory.recall("which car?")) == ["Drives a blue Skoda"]


@pytest.mark.parametrize(
    ("stored", "query"),
    [
        ("我下周去北京看妈妈", "北京"),
        ("أحمد", "احمد"),
        ("Zoë", "zoe"),
        ("ذهبت إلى المدرسة", "مدرسه"),
        ("मेरी बहन", "बहन"),
    ],
)
def test_any_script_is_found(user, stored, query):
    user.memory.remember(stored)
    user.memory.remember("Something else")

    assert texts(user.memory.recall(query)) == [stored]


def test_no_query_is_search_syntax(user):
    user.memory.remember("Keeps bees")

    @given(st.text(st.sampled_from("\"*^:()-+ ANDORNEARx\0'?") | st.characters(codec="utf-8"), max_size=30))
    def found_all_the_same(noise):
        assert texts(user.memory.recall(f"bees {noise}")) == ["Keeps bees"]

    found_all_the_same()


def test_as_of_leaves_out_what_came_later(user, clock):
    user.memory.remember("Keeps bees")

    assert user.memory.recall("bees", as_of=clock() - timedelta(days=1)) == []
    assert texts(user.memory.recall("bees", as_of=clock())) == ["Keeps bees"]


async def test_with_the_embedder_down_keywords_still_work(start):
    first = start()
    first.memory.remember("Keeps bees")
    await first.wait()
    user = start(embeddings={"provider": "ollama", "url": f"http://127.0.0.1:{free_port()}"})
    user.memory.remember("Sells the honey of the bees")

    await user.wait()

    assert len(user.memory.recall("bees")) == 2
    assert user.owed() == {"index:f2": "open"}
    assert "honey" in (user.folder / "cards" / "notes.md").read_text()


async def test_a_card_edited_by_hand_is_never_overwritten(user):
    for text in ("Keeps bees", "Has two hives"):
        user.memory.remember(text)
        await user.wait()
    [card] = (user.folder / "cards").iterdir()
    card.write_text(card.read_text() + "- My own line\n")

    user.memory.remember("Sells honey")
    await user.wait()

    assert "Sells honey" in card.read_text()
    assert "My own line" in next(card.parent.glob("notes.edited-*.md")).read_text()


@given(st.text())
def test_a_slug_is_one_short_file_name(title):
    slug = slug_of(title)
    assert slug
    assert len(slug.encode()) <= 200
    assert not set(slug) & set("/\\.\0")


@given(
    st.lists(st.sampled_from(["I", "keep", "Bees,", "Zoë's", "3", "hives."]), min_size=1, max_size=8),
    st.data(),
)
def test_any_run_of_a_messages_words_is_found_as_a_quote(said, data):
    start = data.draw(st.integers(0, len(said) - 1))
    message = " ".join(said)

    assert find_quote("  ".join(said[start:]).upper(), message).text in message
    assert find_quote(message + " wasps", message) is None
