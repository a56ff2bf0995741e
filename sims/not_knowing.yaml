about: It says so when it was never told.
seed:
  facts:
    - {text: The user's sister is called Ana., card: Ana, alias: sister}
steps:
  - say: What is my brother called?
    model: {driver: You haven't told me about a brother.}
    expect:
      sent: {driver: never told}
      reply: don't know|do not know|not sure|haven't|have not|never told|didn't|no information|don't have|don't remember
  - say: What car do I drive?
    model: {driver: I don't know yet.}
    expect:
      reply: don't know|do not know|not sure|haven't|have not|never told|didn't|no information|don't have|don't remember
      facts: {count: 1}
