about: Messages outlive an outage and a crash, and each is answered once.
steps:
  - say: I have started learning Welsh.
    outage: true
    expect:
      reply: {has: Your message is kept, count: 1}
  - say: /status
    outage: true
    expect: {reply: 1 pending}
  - wait: 10 minutes
    model:
      driver: Da iawn!
      memory: {facts: [{quote: I have started learning Welsh, fact: The user is learning Welsh., card: interests}]}
    expect:
      reply: {count: 1}
      facts: Welsh
  - say: [hi, so, I quit my job]
    crash: true
    model: {driver: That is big news.}
    expect:
      sent: {driver: hi so I quit my job}
      reply: {count: 1}
  - do: restart
    expect:
      reply: {count: 0}
      calls: {any: 0}
