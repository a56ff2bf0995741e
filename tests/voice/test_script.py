import pytest
from hypothesis import given
from hypothesis import strategies as st

from companion.voice.script import MAX_CHARS, SENTENCE_CHARS, script_of


def test_bold_emoji_an_address_and_a_table_are_not_spoken():
    script = script_of(
        "# Plan\n**Well done** 🎉👩🏽‍🚀! See https://example.org/a_b?c=1.\n\n"
        "| day | hour |\n|---|---|\n| Mon | 3 |\n\n```py\nprint(1)\n```\n"
        "- Ask [Dr. Kim](http://k.example).\n- Rest"
    )

    assert script.sentences == ["Plan", "Well done !", "See .", "Ask Dr. Kim.", "Rest"]
    assert script.needs_text


@pytest.mark.parametrize(
    ("reply", "needs_text"),
    [
        ("That is *lovely*. It costs 3.50, e.g. on 4 May 2027! 😀", False),
        ("Run `ls`.", True),
        ("Try findahelpline.com today.", True),
        ("Ring 116 123.", True),
        ("Write to kim@example.org.", True),
        ("🎉", True),
        ("a" * (MAX_CHARS + 1), True),
    ],
)
def test_text_goes_along_where_hearing_is_not_enough(reply, needs_text):
    assert script_of(reply).needs_text == needs_text


def test_a_voice_on_another_machine_gets_no_phone_number():
    assert script_of("Ring +44 20 7946 0958 today.", discreet=True).sentences == ["Ring today."]


WORDS = st.lists(
    st.sampled_from(["tea", "Ana", "حليب", "so.", "why?", "Dr.", "\n\n", "**ok**", "🎉"]), max_size=300
)


@given(WORDS)
def test_every_word_is_spoken_once_in_order_and_in_short_sentences(words):
    sentences = script_of(" ".join(words)).sentences

    assert " ".join(sentences).split() == [w.strip("*") for w in words if w not in ("\n\n", "🎉")]
    assert all(0 < len(sentence) <= SENTENCE_CHARS for sentence in sentences)


@given(WORDS, st.integers(0, 300))
def test_a_finished_sentence_stays_as_it_is_while_the_reply_grows(words, count):
    begun = script_of(" ".join(words[:count])).sentences[:-1]

    assert script_of(" ".join(words)).sentences[: len(begun)] == begun


@pytest.mark.parametrize(
    ("reply", "spoken", "needs_text"),
    [
        ("In Japanese, thank you is ありがとう.", "In Japanese, thank you is .", True),
        ("1969. That was the year.", "1969, That was the year.", False),
        ("3 * 4 is 12 in C#", "3 * 4 is 12 in C#", True),
        ("That is ~~safe~~ dangerous", "That is dangerous", True),
        ("Use Node.js, or ask kim@example.org first", "Use Node.js, or ask first", True),
        ("Déjà vu, señor", "Déjà vu, señor", False),
        ("مرحبا بك يا Kim", "", True),
    ],
)
def test_nothing_is_said_wrongly_or_lost_unseen(reply, spoken, needs_text):
    script = script_of(reply, latin=True)

    assert (" ".join(script.sentences), script.needs_text) == (spoken, needs_text)
