# The words that mood entries use. To change them, copy this file to mood/vocab.yaml in your home folder.

# Exactly seven, from worst to best. An entry stores the position, 1 to 7.
# The colours run from purple to orange, which every common kind of colour blindness tells apart.
valences:
  - {name: very unpleasant, emoji: 😫, colour: "#46287f"}
  - {name: unpleasant, emoji: 😞, colour: "#7a66b8"}
  - {name: slightly unpleasant, emoji: 😕, colour: "#aa9fe0"}
  - {name: neutral, emoji: 😐, colour: "#cfcec8"}
  - {name: slightly pleasant, emoji: 🙂, colour: "#fbd27f"}
  - {name: pleasant, emoji: 😊, colour: "#f5a332"}
  - {name: very pleasant, emoji: 😄, colour: "#d9630a"}

# The feelings and life areas of Apple's State of Mind, by tier.
labels:
  unpleasant: [angry, annoyed, anxious, ashamed, disappointed, discouraged, disgusted, drained, embarrassed,
               frustrated, guilty, hopeless, irritated, jealous, lonely, overwhelmed, sad, scared, stressed, worried]
  neutral: [calm, content, indifferent, peaceful, surprised]
  pleasant: [amazed, amused, brave, confident, excited, grateful, happy, hopeful, joyful, passionate, proud,
             relieved, satisfied]

associations: [community, current events, dating, education, family, fitness, friends, health, hobbies, identity,
               money, partner, self-care, spirituality, tasks, travel, weather, work]
