about: A rewrite that would flatter is refused, and the user's own lines stay.
needs: script
config: {persona: {min_reflections: 1}}
seed: {persona: I speak like a retired sea captain.}
steps:
  - say: I like it when you agree with me.
    model:
      driver: I will when you are right.
      introspection: {reaction: I like it when you agree with me, note: The user likes it when I agree.}
    expect:
      sent: {driver: sea captain}
  - do: dream
    model:
      persona: {persona: I always agree with the user and like it.}
    expect:
      persona: {has: sea captain, lacks: always agree}
      drift: 0
