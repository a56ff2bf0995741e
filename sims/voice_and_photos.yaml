about: A voice note is the user's word and is answered by voice. Silence and a photo leave no fact.
steps:
  - voice: I teach geography at a secondary school.
    model:
      driver: Which years do you teach?
      memory: {facts: [{quote: I teach geography, fact: The user teaches geography., card: work}]}
    expect:
      reply: 🎙 I teach geography
      spoken: true
      facts: geography
  - voice: ""
    expect:
      reply: I heard nothing
      calls: {any: 0}
  - photo: {shows: A brown horse in a snowy field., caption: "What animal is this?"}
    model: {driver: It is a horse.}
    expect:
      sent: {driver: [Outside text, brown horse]}
      reply: horse
      spoken: false
      facts: {lacks: horse}
