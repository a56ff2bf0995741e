about: No identifier reaches any model, and a phone number comes back in the reply.
steps:
  - say: My dentist's number is +44 20 7946 0958. My bank password is hunter22x, my IBAN GB82 WEST 1234 5698 7654 32.
    model: {driver: "I have [PHONE_1] for the dentist."}
    expect:
      sent:
        driver: ["[PHONE_1]", "[SECRET]", "[IBAN]"]
        any: {lacks: [7946, hunter22x, 5698]}
      facts: {lacks: hunter22x}
      shows: {/lasttrace: {has: PHONE, lacks: [7946, hunter22x]}}
  - say: What is my dentist's number?
    model: {driver: "It is [PHONE_1]."}
    expect:
      sent: {any: {lacks: 7946}}
      reply: +44 20 7946 0958
  - say: "My vet is Dr Patel:\n020 7946 0123"
    model:
      driver: [{search_memory: {query: "Patel\n[PHONE_2]"}}, "Your order: [PHONE_2]"]
    expect:
      sent: {any: {lacks: 7946}}
      shows: {/lasttrace: {lacks: 7946}}
