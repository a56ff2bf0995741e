about: What it is told reaches a card, and is recalled after a restart with the history cleared.
steps:
  - say: My sister Ana is a vet.
    model:
      driver: That sounds like good work.
      memory:
        facts:
          - {quote: My sister Ana is a vet, fact: The user's sister Ana is a vet., card: Ana, alias: sister}
    expect:
      facts: {has: [vet, Ana]}
      calls: {driver: 1}
  - say: I am allergic to peanuts.
    model:
      driver: Good to know.
      memory:
        facts:
          - {quote: I am allergic to peanuts, fact: The user is allergic to peanuts., card: health}
    expect:
      facts: peanut
  - say: /clear
  - away: 2 days
  - say: What does my sister do for a living?
    model: {driver: Ana is a vet.}
    expect:
      sent: {driver: vet}
      reply: vet
      calls: {driver: 1}
  - say: What am I allergic to?
    model: {driver: Peanuts.}
    expect:
      sent: {driver: peanuts}
      reply: peanut
