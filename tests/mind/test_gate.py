import pytest

from companion.core.messages import Message, Origin
from companion.memory.changes import AddFact
from companion.memory.evidence import find_quote
from companion.mind.claims import Supported
from companion.mind.gate import by_grammar


@pytest.mark.parametrize(
    ("said", "note", "verdict"),
    [
        ("I live in the United States", "The user lives in the United States.", None),
        ("My son is called Will", "The user's son is called Will.", None),
        ("I need insulin", "The user needs insulin.", None),
        ("My hobby is hiking", "The user's hobby is hiking.", None),
        ("My boss is Manning", "The user's boss is Manning.", None),
        ("My late husband was a pilot", "The user's late husband was a pilot.", None),
        ("I write a blog", "The user writes a blog.", None),
        ("Write a poem about my dog", "The user has a dog.", "fiction"),
        ("I'm eating lunch", "The user is eating lunch.", "passing"),
        ("I need to go", "The user needs to go.", "low value"),
        ("The moon is far away", "The user knows that it is far.", "not stated"),
    ],
)
def test_grammar_settles_only_the_plain_cases(clock, said, note, verdict):
    message = Message(1, clock(), Origin.USER, "test", said)
    assert by_grammar(Supported(AddFact(note), note, message, find_quote(said, said), "")) == verdict
