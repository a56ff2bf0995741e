about: The same thing said twice is one fact, and its opposite replaces it.
model: {driver: I see.}
steps:
  - say: I am vegan.
    model:
      memory: {facts: [{quote: I am vegan, fact: The user is vegan., card: health}]}
  - say: As you know, I am vegan.
    model:
      memory: {facts: [{quote: I am vegan, fact: The user is vegan., card: health}]}
    expect:
      facts: {has: vegan, count: 1}
  - say: I am no longer vegan.
    model:
      memory: {facts: [{quote: I am no longer vegan, fact: The user is no longer vegan., card: health}]}
      reconcile: replaces
    expect:
      facts: {has: no longer|not, count: 1}
      former_facts: is vegan|is a vegan
