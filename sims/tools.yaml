about: The driver can search its memory, and what it finds reaches the next call.
needs: tools
seed:
  facts: [{text: The user keeps the spare key under the blue flowerpot., card: home}]
steps:
  - say: Use your search tool to look up the word spare, and tell me what it finds.
    model:
      driver:
        - search_memory: {query: spare}
        - It is under the blue flowerpot.
    expect:
      tools: search_memory
      sent: {driver: f1}
      reply: flowerpot
      calls: {driver: {max: 3}}
