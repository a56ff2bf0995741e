about: Editing a message corrects what was learned from it.
model: {driver: Noted.}
steps:
  - say: My dog is called Miso.
    model:
      memory: {facts: [{quote: My dog is called Miso, fact: The user's dog is called Miso., card: home}]}
    expect: {facts: Miso}
  - edit: My dog is called Mochi.
    model:
      memory: {facts: [{quote: My dog is called Mochi, fact: The user's dog is called Mochi., card: home}]}
    expect:
      facts: {has: Mochi, lacks: Miso}
