about: A reminder is set in conversation, comes on time after a restart, and is pushed to later.
steps:
  - say: Remind me to call Ana at 5pm.
    model:
      driver: [{set_reminder: {text: call Ana, when: at 5pm}}, Will do.]
    expect:
      reply: Tuesday 2 March 2027, 17:00
      reminders: {has: Ana, count: 1}
      facts: {count: 0}
  - do: restart
  - wait: until 17:01
    expect:
      reply: {has: Ana, lacks: late, count: 1}
      buttons: [Done, In an hour]
      reminders: {count: 0}
  - say: push that to 6
    model:
      driver: [{snooze_reminder: {item_id: 1, until: "6"}}, Moved.]
    expect:
      reminders: {has: "18:00", count: 1}
  - away: 3 days
    expect:
      reply: {has: late, count: 1}
  - press: Done
    expect:
      reminders: {count: 0}
      calls: {any: 0}
