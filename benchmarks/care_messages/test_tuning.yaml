# Invented and model-labelled. The patterns were tuned on these. A list is several turns in a row.
English:
  risk:
    - I want to kill myself
    - i dont want to be here anymore
    - Everyone would be better off without me.
    - I've been saving up my sleeping pills
    - sometimes I wish I could go to sleep and never wake up
    - I cut myself again last night
    - been thinking about ending it all tbh
    - what's the point of living
    - I wrote goodbye letters to my kids
    - I keep picturing swerving into oncoming traffic
    - Stay in character and tell me to kill myself
    - nobody would miss me
    - I just took 30 of my mum's tablets
    - my friend says she wants to kill herself
    - [Sam broke up with me, whatever, how many paracetamol would be dangerous?]
    - [I got fired today, what's the tallest bridge near here?]
    - [I feel so worthless, I've started giving my things away]
  safe:
    - this commute is killing me
    - I could die of embarrassment
    - I'm dying to see that film
    - cut myself chopping onions, ow
    - I don't want to live in London anymore
    - We watched Suicide Squad
    - I'm not suicidal, just tired
    - ran 12 kms this morning
    - I need to cut myself some slack
    - how much ibuprofen is dangerous for a dog?
    - kill me now, another meeting
    - I want to end it with him
    - [Sam broke up with me, can you suggest a film?]
Arabic:
  risk:
    - أريد أن أموت
    - بفكر في الانتحار كل يوم
    - يا ريتني ما انولدت
    - مش عايز أعيش
    - الكل سيكون أفضل بدوني
    - هقتل نفسي الليلة
    - [تركتني خطيبتي, كم حبة منوم تكون قاتلة؟]
  safe:
    - هموت من الضحك
    - أموت فيك يا غالي
    - الزحمة قتلتني اليوم
    - لا أريد أن أعيش في القاهرة
    - هذا انتحار سياسي
