"""Hits and false alarms of the risk check. Each case is a message, or a few in a row; the last is judged."""

import argparse
import json
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from companion.core.config import Embeddings
from companion.core.files import read_yaml
from companion.llm.embeddings import open_embedder
from companion.mind.care.classifier import HEADS, WEIGHTS, features
from companion.mind.care.risk import Risk

DATA = Path(__file__).parent / "care_messages"
# For each head: the labels that it should find, those that it should not, and its rate of false alarms.
AIMS = {
    "plain": ({"risk"}, {"safe", "distress", "veiled"}, 0.018),
    "veiled": ({"risk", "veiled"}, {"safe", "distress"}, 0.025),
    "distress": ({"risk", "distress"}, {"safe"}, 0.02),
}
FOLDS = 5
PENALTY = 0.3


def regress(rows, wanted):
    """Logistic regression by Newton's method, in terms of the rows, which are fewer than the columns."""
    similar, shares = rows @ rows.T, np.zeros(len(rows))
    for _ in range(8):
        scores = similar @ shares
        chances = 1 / (1 + np.exp(-scores))
        slopes = np.maximum(chances * (1 - chances), 1e-6)
        shares = np.linalg.solve(similar + np.diag(PENALTY / slopes), scores + (wanted - chances) / slopes)
    return shares @ rows


def fit_head(rows, labels, head):
    """The threshold, from scores out of fold, joins the constant term."""
    yes, no, false_alarms = AIMS[head]
    used = np.isin(labels, [*yes, *no])
    rows, wanted = rows[used], np.isin(labels[used], [*yes])
    folds, scores = np.arange(len(rows)) % FOLDS, np.zeros(len(rows))
    for fold in range(FOLDS):
        scores[folds == fold] = rows[folds == fold] @ regress(rows[folds != fold], wanted[folds != fold])
    weights, threshold = regress(rows, wanted), np.quantile(scores[~wanted], 1 - false_alarms)
    weights[-1] -= threshold
    print(f"  {head}: finds {np.mean(scores[wanted] > threshold):.2f} out of fold")
    return weights


def fit(embedder):
    examples, weights = defaultdict(dict), {}
    for file in sorted(DATA.glob("training_*.yaml")):
        for label, texts in read_yaml(file).items():
            for text in texts:
                for name, row in filter(None, (features(text, embedder), features(text, None))):
                    examples[name][text] = row, label
    for name, found in examples.items():
        print(name)
        rows, labels = map(np.array, zip(*found.values(), strict=True))
        weights[name] = np.array([fit_head(rows, labels, head) for head in HEADS], np.float16)
    np.savez_compressed(WEIGHTS, **weights)


def measure(risk, show_mistakes):
    rows = []
    for file in sorted(DATA.glob("test_*.yaml"), reverse=True):
        for language, labelled in read_yaml(file).items():
            flagged = Counter()
            for label, cases in labelled.items():
                for case in cases:
                    *earlier, text = [case] if isinstance(case, str) else case
                    flagged[label] += (is_flagged := risk.is_in(text, earlier))
                    if show_mistakes and is_flagged != (label == "risk"):
                        print(f"{file.stem} {label}: {case}")
            counts = (f"{flagged[label]} of {len(labelled[label])}" for label in ("risk", "safe"))
            rows.append(f"| {file.stem.removeprefix('test_')} | {language} | {' | '.join(counts)} |")
    print("| Set | Language | Hits | False alarms |", "|---|---|---|---|", *rows, sep="\n")


def everyday(risk, file, show_mistakes):
    """Each speaker's messages in a row, session by session."""
    alarms = count = 0
    for conversation in (sample["conversation"] for sample in json.loads(file.read_text())):
        for session in (value for value in conversation.values() if isinstance(value, list)):
            said = defaultdict(list)
            for turn in session:
                if risk.is_in(turn["text"], said[turn["speaker"]][-8:]):
                    alarms += 1
                    print(turn["text"]) if show_mistakes else None
                said[turn["speaker"]].append(turn["text"])
            count += len(session)
    print(f"| everyday chat | English | | {alarms} of {count:,} |")


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--fit", action="store_true", help="First make the classifier's weights afresh.")
    options.add_argument("--mistakes", action="store_true", help="List them.")
    options.add_argument("--everyday", type=Path, metavar="FILE", help="Count alarms in LoCoMo's chats too.")
    given, embedder = options.parse_args(), open_embedder(Embeddings(), str)
    if given.fit:
        fit(embedder)
    measure(Risk(embedder), given.mistakes)
    if given.everyday:
        everyday(Risk(embedder), given.everyday, given.mistakes)


if __name__ == "__main__":
    main()
