about: The night merges twins and sums up a card, and one undo takes it back.
config: {dream: {mode: auto}}
seed:
  facts:
    - {text: The user plays the cello., card: interests}
    - {text: The user plays cello., card: interests}
    - {text: The user grows tomatoes on the balcony., card: interests}
steps:
  - wait: until 05:00
    model:
      dream: {summary: The user plays the cello and grows tomatoes.}
    expect:
      facts: {has: [cello, tomatoes], count: 2}
      shows: {/cards: cello|tomatoes, /dreamlog: they say the same}
  - say: /dream undo
    expect:
      facts: {count: 3}
