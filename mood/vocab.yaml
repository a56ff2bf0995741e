# The words that mood entries use. To change them, copy this file to mood/vocab.yaml in your home folder.

# Exactly seven, from worst to best. An entry stores the position, 1 to 7.
valences:
  - very unpleasant
  - unpleasant
  - slightly unpleasant
  - neutral
  - slightly pleasant
  - pleasant
  - very pleasant

# The feelings and life areas of Apple's State of Mind, by tier.
labels:
  unpleasant: [angry, annoyed, anxious, ashamed, disappointed, discouraged, disgusted, drained, embarrassed,
               frustrated, guilty, hopeless, irritated, jealous, lonely, overwhelmed, sad, scared, stressed, worried]
  neutral: [calm, content, indifferent, peaceful, surprised]
  pleasant: [amazed, amused, brave, confident, excited, grateful, happy, hopeful, joyful, passionate, proud,
             relieved, satisfied]

associations: [community, current events, dating, education, family, fitness, friends, health, hobbies, identity,
               money, partner, self-care, spirituality, tasks, travel, weather, work]
