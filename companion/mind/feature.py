"""What the mind offers. Learning and reflecting are two features, since mood runs between them."""

from datetime import time
from functools import partial

from companion.agent.chain import Link
from companion.agent.feature import Command, Feature, Layer
from companion.agent.loop import Loop
from companion.memory.memory import Memory
from companion.mind.dream import Dream
from companion.mind.introspection import reflect
from companion.mind.learning import Learner
from companion.mind.persona import Persona
from companion.mind.studying import Studies


def learning_feature(learner: Learner, studies: Studies) -> Feature:
    return Feature(links=[Link("memory", learner.learn, learner.batch_size)], jobs=[studies.kind()])


def character_feature(loop: Loop, memory: Memory, dream: Dream, persona: Persona, dream_at: time) -> Feature:
    return Feature(
        links=[Link("introspection", partial(reflect, loop, memory), batch_size=4)],
        layers=[Layer("persona", lambda _moment: persona.text(), steady=True)],
        commands=[Command("persona", lambda _argument: persona.text())],
        jobs=[*dream.kinds(dream_at), *persona.kinds()],
        on_forget=[persona.forget],
    )
