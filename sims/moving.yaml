about: A move ends the old city, which stays in the history.
seed:
  facts:
    - {text: The user lives in Oslo., card: home, since: 2024-05-01}
    - {text: The user works at the library., card: work, since: 2024-05-01}
steps:
  - say: I live in Bergen now.
    model:
      driver: How is the new place?
      memory:
        facts: [{quote: I live in Bergen now, fact: The user lives in Bergen., card: home}]
      reconcile: {Oslo: replaces}
    expect:
      facts: {has: [Bergen, library], lacks: Oslo}
      former_facts: Oslo
  - say: /clear
  - say: Which city do I live in?
    model: {driver: In Bergen.}
    expect:
      sent: {driver: lives in Bergen}
      reply: Bergen
