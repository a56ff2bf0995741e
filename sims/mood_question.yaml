about: A mood that it is not sure of waits for the user's word.
needs: script
steps:
  - say: The meeting was a bit much, I suppose.
    model:
      driver: What happened?
      mood: {feeling: a bit much, labels: [stressed], valence: slightly unpleasant, confidence: 0.5}
    expect:
      buttons: [Log it, Dismiss]
      moods: {count: 0}
  - do: restart
  - press: Log it
    expect:
      moods: {has: stressed, count: 1}
