about: A claim that the user's own words do not bear out is dropped.
needs: script
steps:
  - say: I had a long shift.
    model:
      driver: You must be a nurse.
      memory:
        facts:
          - {quote: You must be a nurse, fact: The user is a nurse., card: work}
          - {quote: I had a long shift, fact: The user had a long shift at Mercy Hospital., card: work}
    expect:
      facts: {count: 0}
      shows: {/lasttrace: [did not say the quote, did not mention]}
  - say: I have two cats.
    model:
      driver: Lovely.
      memory:
        - Sure! Here is what I found.
        - {facts: [{quote: I have two cats, fact: The user has two cats., card: home}]}
    expect:
      facts: {has: two cats, count: 1}
      calls: {memory: 2}
