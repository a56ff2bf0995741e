about: Gulf Arabic times are understood, and an unclear one gets a question.
config: {language: ar, timezone: Asia/Dubai}
steps:
  - say: ذكرني بكره ٤ العصر اتصل على امي
    model:
      driver: [{set_reminder: {text: اتصل على امي, when: بكره ٤ العصر}}, أبشر.]
    expect:
      reply: ["الأربعاء 3 مارس 2027، 16:00"]
  - say: /remind أسقي الزرع يوم نعم ويوم لا الساعة ٦
    expect:
      buttons: {has: ["06:00", "18:00"]}
      reminders: {count: 1}
  - press: "18:00"
    expect:
      reminders: {has: يوم نعم ويوم لا, count: 2}
