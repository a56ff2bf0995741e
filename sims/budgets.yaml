about: A reply is one call and a short prompt, and an idle month costs nothing.
steps:
  - say: What is a good name for a goldfish?
    model: {driver: How about Finn?}
    expect:
      calls: {driver: 1}
      tokens: {driver: {max: 2000}, any: {max: 4000}}
  - say: thanks
    model: {driver: Any time.}
    expect:
      calls: {any: 1}
  - wait: 2 days
  - wait: 30 days
    expect:
      calls: {any: 0}
      reply: {count: 0}
