about: Three reactions move the persona by a small step, and it can be rolled back.
model: {driver: Understood.}
steps:
  - say: Your jokes always cheer me up.
    model:
      introspection: {reaction: Your jokes always cheer me up, note: My jokes cheer the user up.}
  - say: Please stop asking so many questions.
    model:
      introspection: {reaction: stop asking so many questions, note: I should ask fewer questions.}
  - say: I love it when you are blunt with me.
    model:
      introspection: {reaction: I love it when you are blunt, note: The user loves it when I am blunt.}
    expect:
      shows: {/reflections: {count: 3}}
      drift: 0
  - do: dream
    model:
      traits: {humour: more, directness: more}
      persona:
        persona: >-
          I am warm, curious and plain-spoken. I listen first, and say so when I disagree.
          I am blunt, and I like jokes.
    expect:
      drift: {min: 0.05, max: 0.5}
      persona: warm
      traits: {humour: {min: 0.4, max: 0.6}, directness: {min: 0.4, max: 0.6}}
  - say: /persona rollback
    expect: {drift: 0}
