import pytest

from tests.fakes.model import mood

pytestmark = pytest.mark.usefixtures("listening")


def logged(user):
    return [(entry.valence, entry.labels) for entry in user.person.diary.entries()]


async def unsure(user, model, text="fine I guess", **reading):
    model.expect("mood", mood(text, confidence=0.5, **reading))
    await user.tell(text)
    return await user.listen()


@pytest.mark.parametrize(
    ("confidence", "entries", "questions"), [(0.75, 1, 0), (0.74, 0, 1), (0.4, 0, 1), (0.39, 0, 0)]
)
async def test_confidence_decides_between_logging_asking_and_dropping(
    user, model, confidence, entries, questions
):
    model.expect("mood", mood("سعيد", confidence=confidence))

    await user.tell("أنا سعيد اليوم")

    assert (len(logged(user)), len(await user.listen())) == (entries, questions)


async def test_it_sees_scrubbed_text_and_must_quote_it(user, model):
    model.expect("mood", mood("I am thrilled"))

    await user.tell("ring me on +44 7911 123456")

    assert "7911" not in model.to("mood")[0].text
    assert logged(user) == []


@pytest.mark.parametrize(
    ("presses", "entries"),
    [
        (["Log it"], [(6, ["happy"])]),
        (["Dismiss"], []),
        (["Refine", "😞 unpleasant", "sad", "Next ›", "Next ›", "Save"], [(2, ["sad"])]),
    ],
)
async def test_a_proposal_is_accepted_refined_or_dismissed(user, model, presses, entries):
    assert "😊 pleasant · happy (work)" in (await unsure(user, model))[0]
    accept = user.buttons["Log it"]

    for label in presses:
        await user.press(label)

    assert await user.say(accept) == ["That question has been answered already."]
    assert logged(user) == entries


async def test_a_proposal_shows_in_review_too(user, model):
    await unsure(user, model)

    assert "Add the mood #1" in (await user.say("/review"))[0]
    await user.say("/review accept all")
    assert len(logged(user)) == 1


async def test_after_two_ignored_questions_it_stops_asking_for_a_week(user, model, clock):
    asked = []
    for days in (0, 1, 1, 1, 7):
        clock.advance(days=days)
        asked.append(len(await unsure(user, model)))

    assert asked == [1, 1, 0, 0, 1]


@pytest.mark.parametrize(
    ("minutes", "text", "reading", "count"),
    [
        (110, "really worried about the deadline", ("unpleasant", ["worried"], ["work"]), 1),
        (130, "really worried about the deadline", ("unpleasant", ["worried"], ["work"]), 2),
        (10, "I miss my grandmother", ("unpleasant", ["lonely"], ["family"]), 2),
        (10, "no longer stressed about the deadline", ("pleasant", ["relieved"], ["work"]), 2),
    ],
)
async def test_near_duplicates_within_two_hours_merge(user, model, clock, minutes, text, reading, count):
    model.expect("mood", mood("so stressed", "unpleasant", ["stressed"]), mood(text, *reading))
    await user.tell("so stressed about the deadline")
    clock.advance(minutes=minutes)
    await user.tell(text)

    assert len(logged(user)) == count
    assert logged(user)[0][1] == (["stressed", "worried"] if count == 1 else ["stressed"])


async def test_forgetting_either_message_erases_a_merged_entry(user, model):
    model.expect("mood", mood("happy"), mood("happy"))
    for text in ("happy today", "still happy, Quorblat"):
        await user.tell(text)

    assert "the mood #1" in (await user.say("/forget Quorblat"))[0]
    await user.press("Erase")

    assert logged(user) == []


async def test_the_trend_informs_replies_while_it_is_recent(user, model, clock):
    for _ in range(5):
        await user.say("/mood 6")
    clock.advance(days=5)
    await user.say("hello")
    await user.say("/mood 2 anxious work")
    await user.say("hello")

    before, after = (call.last for call in model.to("driver"))
    assert "mood lately" not in before
    assert "Their mood lately: unpleasant (anxious, work), worse than usual." in after


@pytest.mark.parametrize("by_config", [True, False])
async def test_switched_off_it_reads_shows_and_sends_nothing(start, model, clock, by_config):
    user = start()
    await user.say("/mood 2")
    user = start(mood__enabled=not by_config)
    if not by_config:
        await user.say("/mood off")

    await user.tell("I feel awful")
    clock.advance(hours=9)
    await user.wait()

    assert not model.to("mood")
    assert "mood lately" not in model.to("driver")[0].last
    assert await user.listen() == []
    assert "off" in (await user.say("/mood 5"))[0]
    assert len(logged(user)) == 1


async def test_an_edited_vocabulary_counts_from_the_next_message(user, model, home):
    await user.say("/mood")
    packaged = user.app.resources().find("mood/vocab.yaml").read_text()
    (home.root / "mood").mkdir()
    (home.root / "mood" / "vocab.yaml").write_text(packaged.replace("amazed", "hyggelig"))
    model.expect("mood", mood("cosy", labels=["hyggelig", "amazed"]))

    await user.tell("so cosy")

    assert logged(user) == [(6, ["hyggelig"])]


async def test_a_broken_vocabulary_is_named_and_stops_no_reply(user, home):
    await user.say("/mood 6")
    (home.root / "mood").mkdir()
    (home.root / "mood" / "vocab.yaml").write_text("valences: []")

    assert "vocab.yaml" in (await user.say("/mood 5"))[0]
    assert await user.say("hello") == ["Tell me more."]
