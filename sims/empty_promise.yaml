about: A promise with no tool call behind it is kept by code, or corrected.
needs: script
steps:
  - say: Remind me to take the bins out tomorrow at 7am.
    model: {driver: "Of course, I'll remind you."}
    expect:
      reminders: {has: ["07:00", bins], count: 1}
      calls: {driver: 1}
  - say: And I must not miss the post.
    model: {driver: "I'll remind you of that too."}
    expect:
      reply: Nothing on your agenda
      reminders: {count: 1}
