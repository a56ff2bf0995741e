from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from companion.memory.cards import TOPICS
from companion.memory.changes import AddFact
from companion.memory.markdown import parse

pytestmark = pytest.mark.usefixtures("listening")


@pytest.fixture
async def file(user):
    for text in ("Keeps bees", "Has two hives"):
        user.memory.remember(text, "interests")
    await user.wait()
    return user.folder / "cards" / "interests.md"


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


async def test_every_starting_card_has_a_file(user):
    await user.wait()

    assert sorted(file.stem for file in (user.folder / "cards").iterdir()) == sorted(TOPICS)


async def test_an_edit_an_addition_and_a_deletion_hold_by_the_next_turn_and_can_be_undone(user, model, file):
    edit(file, "two hives", "three hives")
    edit(file, "- Keeps bees (2027-03-02, f1)\n", "")
    file.write_text(file.read_text() + "* Drives a blue Skoda\n")

    await user.say("Which car do I have?")

    assert "Drives a blue Skoda" in model.calls[0].last
    assert user.facts("interests") == ["Has three hives", "Drives a blue Skoda"]
    assert "edited the card's file" in (await user.say("/why f3"))[0]
    await user.tell("/undo")
    assert user.facts("interests") == ["Keeps bees", "Has two hives"]
    assert "Skoda" not in file.read_text()


async def test_saving_a_file_that_was_held_open_deletes_nothing_learned_meanwhile(user, file):
    held_open = file.read_text()
    user.memory.remember("Sells honey", "interests")
    await user.wait()

    for count in ("three", "four", "two"):
        file.write_text(held_open.replace("two", count))
        await user.tell("/facts")
        assert user.facts("interests") == ["Keeps bees", "Sells honey", f"Has {count} hives"]


async def test_the_user_wins_a_conflict(user, file):
    held_open = file.read_text()
    user.memory.apply([AddFact("Has five hives", "interests", conflicts=[2])], actor="memory", reason="test")
    await user.wait()

    file.write_text(held_open.replace("two", "three"))
    await user.say("/facts")

    assert user.facts("interests") == ["Keeps bees", "Has three hives"]


@pytest.mark.parametrize("content", [None, b"", b"\n\n", b"# Interests\n", "- Zoë".encode("utf-16")])
async def test_a_missing_or_unreadable_file_deletes_nothing(user, file, content):
    file.unlink() if content is None else file.write_bytes(content)

    await user.tell("/facts")

    assert user.facts("interests") == ["Keeps bees", "Has two hives"]
    is_unreadable = bool(content and b"\0" in content)
    assert file.read_bytes() == content if is_unreadable else "Keeps bees" in file.read_text()


async def test_a_refused_line_is_named_once_and_the_file_is_left_alone(user, file):
    file.write_text(typed := file.read_text() + "- The wifi password is hunter22\n")
    user.memory.remember("Sells honey", "interests")

    notice, _ = await user.say("/facts")
    await user.wait()

    assert "interests.md" in notice
    assert "line 6: That looks like a password" in notice
    assert len(await user.say("/facts")) == 1
    assert file.read_text() == typed


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n- ", "\n\n  *   ").replace(")\n", ")  \n"),
        lambda text: text.replace("two hives", "two\n  hives").rstrip(),
        lambda text: text.replace(" (2027-03-02, f1)", ""),
    ],
)
async def test_saving_it_in_another_style_changes_nothing(user, file, resave):
    file.write_bytes(resave(file.read_text()).encode())

    await user.say("/facts")

    assert [fact.id for fact in user.memory.facts.current()] == [1, 2]


async def test_a_line_moves_to_a_new_card_and_a_copied_line_starts_a_new_fact(user, file):
    edit(file, "- Keeps bees (2027-03-02, f1)\n", "- Has one smoker (2027-03-02, f2)\n")
    file.with_name("Old Garden.md").write_text("Keeps bees (2027-03-02, f1)\nGrows leeks\n")

    await user.tell("/facts")

    assert user.facts("interests") == ["Has two hives", "Has one smoker"]
    assert user.facts("old garden") == ["Keeps bees", "Grows leeks"]
    assert "# Old Garden" in file.with_name("Old Garden.md").read_text()


async def test_a_copy_of_a_file_is_not_taken_for_a_new_card(user, file):
    file.with_name("interests (conflicted copy).md").write_text(file.read_text())

    assert "is a copy" in (await user.say("/facts"))[0]
    assert len(user.facts("interests")) == 2


async def test_dates_pins_and_the_summary_can_be_edited(user, file):
    edit(file, "(2027-03-02, f1)", "(2019-05-01 to 2024-01-31, f1)")
    edit(file, "f2)", "f2, pinned)\n\n> A beekeeper.")

    await user.tell("/facts")

    assert [fact.text for fact in user.memory.facts.pinned()] == user.facts("interests") == ["Has two hives"]
    assert user.memory.cards.find("interests").summary == "A beekeeper."
    assert "## No longer true\n\n- Keeps bees (2019-05-01 to 2024-01-31, f1)" in file.read_text()


def test_any_fact_is_read_back_as_it_was_written(user):
    @given(st.text(st.sampled_from("ab1 #>-*.()<!-,f[]") | st.characters(categories=["L", "S"]), min_size=1))
    def read_back(text):
        if text := " ".join(text.split()):
            [line] = parse(f"# Notes\n\n- {text} (2027-03-02, f7)\n").lines
            assert (line.text, line.fact_id) == (text, 7)

    read_back()


async def test_words_and_date_can_change_together_and_the_date_is_searched_by(user, file):
    edit(file, "two hives (2027-03-02", "six hives (2019-05-01")
    edit(file, "bees (2027-03-02", "bees (2018-05-01")

    await user.tell("/facts")

    assert set(user.known("bee hives", as_of=datetime(2020, 1, 1, tzinfo=UTC))) == {
        "Keeps bees",
        "Has six hives",
    }


async def test_a_line_moved_under_no_longer_true_ends_and_one_added_at_the_end_does_not(user, file):
    edit(file, "- Has two", "\n## No longer true\n- Has two")
    file.write_text(file.read_text() + "- Sells honey\n")

    await user.tell("/facts")

    assert user.facts("interests") == ["Keeps bees", "Sells honey"]
    assert "## No longer true\n\n- Has two hives" in file.read_text()


@pytest.mark.parametrize("dates", ["0001-01-01", "2027-03-02 to 2030-01-01"])
async def test_an_impossible_or_future_date_is_refused(user, file, dates):
    edit(file, "2027-03-02, f1", f"{dates}, f1")

    assert "line 4: Its dates must be past ones" in (await user.say("/facts"))[0]
    assert len(user.facts("interests")) == 2


async def test_a_new_line_can_be_mended_without_loading_the_file_again(user, file):
    held_open = file.read_text()

    for line in ("- Sels honey\n", "- Sells honey\n", "- Sells honey\n"):
        file.write_text(held_open + line)
        await user.tell("/facts")

    assert user.facts("interests") == ["Keeps bees", "Has two hives", "Sells honey"]
