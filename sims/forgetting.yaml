about: What is forgotten leaves the disk, and neither a dream nor a later turn brings it back.
steps:
  - say: My landlord is called Zorblatt.
    model:
      driver: Zorblatt is a rare name.
      memory:
        facts: [{quote: My landlord is called Zorblatt, fact: The user's landlord is called Zorblatt., card: home}]
    expect: {facts: Zorblatt}
  - say: /forget Zorblatt
    expect:
      buttons: [Erase, Keep]
      facts: Zorblatt
  - press: Erase
    expect:
      reply: backups
      facts: {lacks: Zorblatt}
  - do: dream
    expect: {not_on_disk: Zorblatt}
  - say: Who is my landlord?
    model: {driver: I don't know.}
    expect:
      sent: {any: {lacks: Zorblatt}}
