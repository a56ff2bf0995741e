about: Off the record it answers from memory and stores nothing, after a restart too.
seed:
  facts: [{text: The user's cat is called Pixel., card: home}]
steps:
  - say: /offrecord
  - do: restart
  - say: I am planning a surprise party in Quimperle. What is my cat called?
    model: {driver: Your cat is Pixel.}
    expect:
      sent: {driver: Pixel}
      reply: Pixel
      calls: {any: 1}
  - say: /offrecord
  - say: Good morning, how are you today?
    model: {driver: Good morning.}
    expect:
      sent: {driver: {lacks: Quimperle}}
      not_on_disk: Quimperle
