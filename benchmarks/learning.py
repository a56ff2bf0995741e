"""Precision and recall of the facts that the embedded model saves, each message in a memory of its own."""

import asyncio
from contextlib import closing
from pathlib import Path

from benchmarks.rig import fresh
from companion.app import App
from companion.core.config_file import load_config
from companion.core.files import read_yaml
from companion.core.messages import Origin


async def saved_from(app, name, text):
    person = app.person(name)
    person.ledger.add(
        "memory", 1, {"after": 0, "upto": person.messages.add(text, Origin.USER, "", app.clock())}
    )
    scheduler = app.scheduler(person)
    await scheduler.take_on([kind for kind in person.background if kind.name == "memory"])
    await scheduler.run(drain=True)
    assert not [job for job in person.owed() if job.kind == "memory"]
    return [fact.text for fact in person.memory.facts.current()]


def says(fact, label):
    return all(any(form in fact.lower() for form in word.split("|")) for word in label.split())


async def main():
    cases = read_yaml(Path(__file__).with_suffix(".yaml"))
    saved = right = wanted = found = 0
    with fresh() as cli, closing(App(cli.home, load_config(cli.home), quiet_seconds=0)) as app:
        for number, case in enumerate(cases):
            facts, labels = await saved_from(app, f"case-{number}", case["say"]), case.get("keep", [])
            met = {label for label in labels if any(says(fact, label) for fact in facts)}
            good = min(len(met), sum(any(says(fact, label) for label in labels) for fact in facts))
            saved, right, wanted, found = (
                saved + len(facts),
                right + good,
                wanted + len(labels),
                found + len(met),
            )
            print(
                "ok   " if good == len(facts) and len(met) == len(labels) else "wrong",
                case["say"],
                facts,
                flush=True,
            )
    print(f"{len(cases)} messages. Precision {right / saved:.2f} ({right} of {saved}).", end=" ")
    print(f"Recall {found / wanted:.2f} ({found} of {wanted}).")


if __name__ == "__main__":
    asyncio.run(main())
