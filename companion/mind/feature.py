"""What the mind offers. Learning and reflecting are two features, since mood runs between them."""

from datetime import time
from functools import partial

from companion.agent.chain import Link
from companion.agent.feature import Command, Feature, Layer
from companion.agent.loop import Loop
from companion.agent.traces import Traces
from companion.core.config import ModelSpec
from companion.memory.memory import Memory
from companion.mind.dream import Dream
from companion.mind.introspection import reflect
from companion.mind.learning import learn
from companion.mind.persona import Persona


def learning_feature(loop: Loop, memory: Memory, traces: Traces, model: ModelSpec) -> Feature:
    # Small local models miss facts when shown several messages, and their calls cost nothing.
    batch_size = 8 if model.engine == "hosted" else 1
    return Feature(links=[Link("memory", partial(learn, loop, memory, traces), batch_size)])


def character_feature(loop: Loop, memory: Memory, dream: Dream, persona: Persona, dream_at: time) -> Feature:
    return Feature(
        links=[Link("introspection", partial(reflect, loop, memory), batch_size=4)],
        layers=[Layer("persona", lambda _moment: persona.text(), steady=True)],
        commands=[Command("persona", lambda _argument: persona.text())],
        jobs=[*dream.kinds(dream_at), *persona.kinds()],
    )
