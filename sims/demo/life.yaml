# What `companion demo` plays. Everyone in it is invented.
about: Five months in the life of Mira, who moves to Bristol.
start: 2026-08-03 19:00
config:
  names: {user: Mira, companion: Wren}
model:
  reconcile: {"lives in Leeds.\nNew: The user lives in Bristol": replaces, "Hartley Books.\nNew: The user works at": replaces}
  filing: routines
  dream:
    Ana: Mira's sister, a vet in Porto, who is married to Rui and has a daughter called Ines.
    Tomas: Mira's partner, a bike mechanic who makes very good soup.
    Priya: Mira's oldest friend, who lives in Glasgow and plays in the Kelvin Quartet.
    Biscuit: Mira's elderly greyhound, who is afraid of thunder.
    Work: Mira is an editor who feels most at home with long manuscripts.
    Home: Mira has a flat with a balcony, full of tomatoes.
    Health: Mira is allergic to penicillin, and sleeps badly after coffee.
    Interests: Mira plays the cello, and likes cold water and old maps.
    Routines: Mira's week turns on early swims and a call home.
    behaviour: I do best when I am brief and frank.
    relationship: Mira tells me things before anyone else.
seed:
  cards:
    - {title: Leeds, kind: place}
    - {title: Porto, kind: place}
    - {title: Glasgow, kind: place}
    - {title: Hartley Books, kind: company}
    - {title: Kelvin Quartet, kind: project}
    - {title: Spoke and Wheel, kind: company}
    - {title: Biscuit, kind: thing}
    - Rui
    - Ines
  facts:
    - {text: The user lives in Leeds., card: home, relation: lives_in, object: Leeds, since: 2019-09-01}
    - {text: The user works at Hartley Books., card: work, relation: works_at, object: Hartley Books, since: 2021-02-01}
    - {text: The user is an editor and loves long manuscripts., card: work}
    - {text: The user is allergic to penicillin., card: health, pinned: true}
    - {text: The user plays the cello., card: interests}
    - {text: The user collects old maps., card: interests}
    - {text: The user's sister Ana is a vet., card: Ana, alias: sister}
    - {text: Ana lives in Porto., card: Ana, relation: lives_in, object: Porto}
    - {text: Ana is married to Rui., card: Ana, relation: partner_of, object: Rui}
    - {text: Ana has a daughter called Ines., card: Ana, relation: family_of, object: Ines}
    - {text: The user's partner Tomas is a bike mechanic., card: Tomas, alias: partner}
    - {text: Tomas works at Spoke and Wheel., card: Tomas, relation: works_at, object: Spoke and Wheel}
    - {text: Priya is the user's oldest friend., card: Priya, alias: friend}
    - {text: Priya lives in Glasgow., card: Priya, relation: lives_in, object: Glasgow}
    - {text: Priya plays in the Kelvin Quartet., card: Priya, relation: member_of, object: Kelvin Quartet}
    - {text: The user's dog Biscuit is an elderly greyhound., card: Biscuit, alias: dog}
steps:
  - say: There was a storm and Biscuit hid in the bath again. He is afraid of thunder.
    model:
      driver: Poor old thing. Does it help if you sit with him?
      memory: {facts: [{quote: He is afraid of thunder, fact: Biscuit is afraid of thunder., card: Biscuit}]}
  - say: Please stop asking a question every time, sometimes I only want to tell you things.
    model:
      driver: Fair enough. I'll just listen.
      introspection: {reaction: stop asking a question every time, note: I should not end every reply with a question.}
  - away: 12 days
  - say: I never told anyone this, but I think I want to leave Leeds.
    model:
      driver: That's a big thing to say out loud. It can sit here for a while before it has to become a plan.
      introspection: {reaction: I never told anyone this, note: The user tells me things before anyone else., card: relationship}
  - away: 9 days
  - say: I like it when you are frank with me. Should I just quit with nothing lined up?
    model:
      driver: Frankly, no. Apply first. You'll choose better when the rent isn't choosing for you.
      introspection: {reaction: I like it when you are frank with me, note: The user likes it when I am frank.}
  - wait: 1 day
    model:
      traits: {directness: more, initiative: less}
      persona:
        persona: I am warm, curious and frank. I listen first, leave room for silence, and say so when I disagree.
  - away: 41 days
  - say: I got the job! I work at Tidewater Press now, and my manager is Odile. I'm so excited.
    model:
      driver: Mira, that's wonderful. And you did it in the sensible order.
      memory:
        facts:
          - {quote: I work at Tidewater Press now, fact: The user works at Tidewater Press., card: work,
             relation: works_at, object: Tidewater Press, object_kind: company}
          - {quote: my manager is Odile, fact: The user's manager is Odile., card: Odile, alias: manager}
      mood: {feeling: so excited, labels: [excited, proud], valence: very pleasant, associations: [work], confidence: 0.95}
  - away: 26 days
  - say: We made it. I live in Bristol now, in a flat with a balcony.
    model:
      driver: Welcome to Bristol. I hope Biscuit approves of the bath.
      memory:
        facts:
          - {quote: I live in Bristol now, fact: The user lives in Bristol., card: home,
             relation: lives_in, object: Bristol, object_kind: place}
  - say: Ha! Your jokes are getting better.
    model:
      driver: I've had good material.
      introspection: {reaction: Your jokes are getting better, note: A small joke goes down well.}
  - say: /remember I ring home on Sundays
  - away: 30 days
  - say: Your answers are too long when I am tired.
    model:
      driver: Noted. Short ones tonight.
      introspection: {reaction: Your answers are too long when I am tired, note: I should keep it short when the user is tired.}
  - wait: 3 days
  - say: You always remember the small things, that helps.
    model:
      driver: The small things are most of it.
      introspection: {reaction: You always remember the small things, note: Bringing up small details helps.}
  - wait: 1 day
    model:
      traits: {humour: more, warmth: more}
      persona:
        persona: >-
          I am warm, curious and frank, with a dry joke now and then. I listen first, keep it short when they are
          tired, remember the small things, and say so when I disagree.
  - wait: 335 hours
  - voice: I swim at the lido before work these days. It's freezing and I love it.
    model:
      driver: That is either madness or wisdom, and it sounds like it's working.
      memory: {facts: [{quote: I swim at the lido before work, fact: The user swims at the lido before work., card: routines}]}
      mood: {feeling: I love it, labels: [joyful], valence: pleasant, associations: [fitness], confidence: 0.85}
  - wait: 94 hours
  - photo: {shows: Tomato plants in clay pots on a small balcony., caption: I grow tomatoes on the balcony. Look!}
    model:
      driver: They look thoroughly at home. Tomas's soup is about to improve.
      memory: {facts: [{quote: I grow tomatoes on the balcony, fact: The user grows tomatoes on the balcony., card: home}]}
  - wait: 3 days
  - say: What was my niece called again? I am writing the card.
    model:
      driver:
        - search_memory: {query: Ana's daughter}
        - Ines, Ana's daughter. I won't tell her you had to ask.
  - wait: 2 days
  - say: Lay awake until three again after a late coffee. Bit worn out, I suppose.
    model:
      driver: Rough. An easy evening, then.
      memory:
        facts: [{quote: Lay awake until three again after a late coffee, fact: The user sleeps badly after coffee., card: health, inferred: true}]
      mood: {feeling: Bit worn out, labels: [drained], valence: slightly unpleasant, associations: [health], confidence: 0.55}
  - wait: 2 days
  - say: صباح الخير! أتعلم العربية مع جارتي ليلى.
    model:
      driver: صباح النور يا ميرا! بداية جميلة.
      memory: {facts: [{quote: أتعلم العربية مع جارتي ليلى, fact: أتعلم العربية مع جارتي ليلى., card: interests}]}
  - wait: 26 hours
  - say: Priya is coming to stay, and I have joined the Harbour Strings. I'm so happy, and I'm eating crisps.
    model:
      driver: A cellist with an orchestra and her oldest friend on the way. Bring Priya to a rehearsal; she'll have opinions.
      memory:
        facts:
          - {quote: I have joined the Harbour Strings, fact: The user has joined the Harbour Strings., card: interests,
             relation: member_of, object: Harbour Strings, object_kind: project}
          - {quote: I'm eating crisps, fact: The user is eating crisps., card: routines}
      classifier: {"Note: The user is eating": passing}
      mood: {feeling: so happy, labels: [happy, excited], valence: very pleasant, associations: [friends], confidence: 0.9}
    expect:
      facts: {has: [Harbour Strings, Bristol, Tidewater, lido, tomatoes], lacks: [crisps, lives in Leeds]}
      persona: dry joke
  - say:
      - /task send the proofs to Odile tomorrow !high
      - /task restring the cello in 5 days
      - /task make up the spare bed today
      - /remind Biscuit's tablet every day at 7pm
      - /remind rehearsal every Thursday at 6pm
      - /buy oat milk, tomato feed, rosin
      - "/note Gifts: a map of Porto for Ana"
      - /occasion Ana's birthday in 6 days
      - /renewal passport in 25 days
      - /renewal lido pass £32 monthly on the 1st
    expect: {reminders: {count: 2}}
  - wait: until 05:00  # The night leaves nothing for a real model to do.
