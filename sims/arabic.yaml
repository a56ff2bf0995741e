about: In Arabic, it learns, finds another spelling of a name, and uses Arabic fixed texts.
config: {language: ar, timezone: Asia/Dubai}
steps:
  - say: أخي أحمد يعمل مهندسًا في دبي.
    model:
      driver: جميل! كيف حاله؟
      memory: {facts: [{quote: أخي أحمد يعمل مهندسًا في دبي, fact: أخي أحمد يعمل مهندسًا في دبي., card: family}]}
    expect:
      reply: ا|ي|ل
      facts: أحمد
  - say: /recall احمد
    expect:
      reply: أحمد
      calls: {any: 0}
  - say: /undo
    expect:
      reply: {lacks: Undid|nothing to undo}
      facts: {count: 0}
