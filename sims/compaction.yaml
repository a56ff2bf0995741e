about: After compaction, a summary carries the conversation.
model: {driver: Go on.}
steps:
  - say: Help me choose between a trip to Lisbon and a trip to Vienna.
  - say: Lisbon is warmer, so let's settle on Lisbon.
  - do: compact
    model:
      compact: {summary: They weighed Lisbon against Vienna and settled on Lisbon.}
    expect:
      sent: {compact: Vienna}
  - say: Which city did we settle on?
    model: {driver: Lisbon.}
    expect:
      sent: {driver: Earlier in this conversation}
      reply: Lisbon
