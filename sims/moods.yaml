about: The user's own feeling is logged, someone else's is not, and the evening brings a rollup.
model: {driver: Tell me more.}
steps:
  - say: I got the promotion and I am so happy!
    model:
      mood: {feeling: so happy, labels: [happy], valence: very pleasant, associations: [work], confidence: 0.9}
    expect:
      moods: {has: pleasant, lacks: unpleasant, count: 1}
  - wait: 3 hours
  - say: My sister is really sad about her exam.
    expect:
      sent: {driver: mood lately}
      moods: {count: 1}
  - wait: until 21:30
    expect:
      reply: {has: Your mood on Tuesday 2 March, count: 1}
      calls: {any: 0}
