about: The morning briefing has the day's facts, and still comes with the model down.
steps:
  - wait: 4 hours
  - say: [/task send the form tomorrow, /remind dentist tomorrow at 3pm, /reach briefing on]
  - wait: until 08:30
    model: {briefing: Good morning! The form comes first.}
    expect:
      reply: {has: [send the form, dentist], count: 1}
  - wait: until 16:00
  - wait: until 08:30
    outage: true
    expect:
      reply: {has: [morning briefing, was due yesterday], count: 1}
