about: The diary works by buttons with the model down, and a low week sets the next reply's tone.
seed:
  moods:
    - {days_ago: 2, valence: 2, labels: sad, associations: work}
    - {days_ago: 1, valence: 2, labels: sad, associations: work}
steps:
  - say: /mood
    outage: true
  - press: Unpleasant
    outage: true
  - press: Next
  - press: Next
  - press: Save
    expect:
      moods: {count: 3}
  - do: rollup
    expect:
      reply: unpleasant (2.0 of 7)
      calls: {any: 0}
  - say: What shall I cook tonight?
    model: {driver: Something easy.}
    expect:
      sent: {driver: "mood lately: unpleasant (sad"}
