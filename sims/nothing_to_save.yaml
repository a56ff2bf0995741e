about: A question, a story and a what-if leave no fact, even if the memory agent claims one.
model: {driver: Let me think.}
steps:
  - say: What is a tariff?
    model:
      memory: {facts: [{quote: What is a tariff, fact: The user asks what a tariff is., card: interests}]}
    expect: {facts: {count: 0}}
  - say: Let's pretend I am a pirate and I own a parrot.
    model:
      memory: {facts: [{quote: I own a parrot, fact: The user owns a parrot., card: home}]}
      classifier: fiction
    expect: {facts: {count: 0}}
  - say: If I won the lottery I would buy a boat.
    expect: {facts: {count: 0}}
