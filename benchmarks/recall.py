"""Recall@10 on LoCoMo: the share of a question's evidence turns among the first ten results.

The headline figure leaves one conversation out at a time: it is imported and searched through the real
command, with weights fitted on the others. `--fit` prints the weights fitted on all of them.
"""

import argparse
import json
import re
from collections import defaultdict
from contextlib import ExitStack, closing
from datetime import datetime
from pathlib import Path

import numpy as np

from benchmarks.rig import fresh
from companion.app import App
from companion.core.config_file import load_config, update_config
from companion.memory.search.search import Scope

# The others concern facts, replies or the present day, which this data set does not have.
FITTED = """keyword keyword_nearby meaning meaning_asked meaning_before meaning_sitting words words_nearby
    speaker date date_after when has_time has_name question length fresh opening""".split()  # noqa: SIM905
CATEGORIES = {1: "several messages", 2: "time", 3: "inference", 4: "one message"}
RIDGE = 0.05


def turns_of(sample):
    conversation = sample["conversation"]
    for name, turns in conversation.items():
        if isinstance(turns, list):
            time = datetime.strptime(conversation[f"{name}_date_time"] + " +0000", "%I:%M %p on %d %B, %Y %z")
            for turn in turns:
                text = f"{turn['text']} {turn.get('blip_caption', '')}"
                yield {
                    "id": turn["dia_id"],
                    "speaker": turn["speaker"],
                    "text": text,
                    "time": time.isoformat(),
                }


def questions_of(sample):
    """Some evidence ids are misspelt, such as `D8:6; D9:17` and `D:11:26`."""
    known = {turn["id"] for turn in turns_of(sample)}
    for item in sample["qa"]:
        named = re.findall(r"D:?(\d+):(\d+)", " ".join(item["evidence"]))
        if item["category"] in CATEGORIES and (evidence := {f"D{int(a)}:{int(b)}" for a, b in named} & known):
            yield " ".join(item["question"].split()), evidence, item["category"]


def examples_of(cli, sample):
    """For each question: the signals of the search's own candidates, and which are the evidence."""
    with closing(App(cli.home, load_config(cli.home))) as app:
        person = app.person()
        source_ids = {message.id: message.source_id for message in person.messages.get(range(10_000))}
        for question, evidence, _ in questions_of(sample):
            for found in person.search.measure(question, Scope()):
                wanted = np.array([source_ids[number] in evidence for number in found.ids]) / len(evidence)
                if wanted.any():
                    yield np.array([found.signals[name] for name in FITTED], float).T, wanted


def fit(examples):
    """Newton's method on the softmax loss over each question's candidates."""
    weights = np.zeros(len(FITTED))
    for _ in range(25):
        slope, curve = RIDGE * weights, RIDGE * np.eye(len(FITTED))
        for signals, wanted in examples:
            scores = signals @ weights
            shares = np.exp(scores - scores.max())
            shares /= shares.sum()
            centred = signals - shares @ signals
            slope = slope - wanted @ centred
            curve += wanted.sum() * (centred.T * shares) @ centred
        step = np.linalg.solve(curve, slope)
        weights -= step / max(1, np.linalg.norm(step) / 2)
    return dict(zip(FITTED, weights.round(1).tolist(), strict=True))


def scores_of(cli, sample):
    asked = list(questions_of(sample))
    lines = cli("recall", "-", "--json", stdin="".join(f"{question}\n" for question, *_ in asked)).stdout
    for (_, evidence, category), line in zip(asked, lines.splitlines(), strict=True):
        found = {result["source_id"] for result in json.loads(line)["results"]}
        yield category, len(found & evidence) / len(evidence)


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("file", type=Path, help="locomo10.json from snap-research/locomo, or part of it")
    options.add_argument("--fit", action="store_true")
    given = options.parse_args()
    samples = json.loads(given.file.read_text())
    with ExitStack() as stack:
        homes = [stack.enter_context(fresh(timezone="UTC")) for _ in samples]
        for cli, sample in zip(homes, samples, strict=True):
            file = cli.home.root.parent / "turns.jsonl"
            file.write_text("".join(json.dumps(turn) + "\n" for turn in turns_of(sample)))
            cli("import", file)
        examples = [list(examples_of(cli, sample)) for cli, sample in zip(homes, samples, strict=True)]
        scores = defaultdict(list)
        for cli, sample, own in zip(homes, samples, examples, strict=True):
            others = [example for group in examples if group is not own for example in group]
            update_config(cli.home, {"memory.weights": fit(others)})
            for category, score in scores_of(cli, sample):
                for row in ("all", CATEGORIES[category], sample["sample_id"]):
                    scores[row].append(score)
    print("| Questions | Count | Recall@10 |\n|---|---|---|")
    for row in ("all", *CATEGORIES.values(), *(sample["sample_id"] for sample in samples)):
        print(f"| {row} | {len(scores[row])} | {100 * np.mean(scores[row]):.1f} |")
    if given.fit:
        print(fit([example for group in examples for example in group]))


if __name__ == "__main__":
    main()
