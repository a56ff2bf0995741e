"""200 messages to the real service, while 15% of all Bot API requests fail and it is killed ten times."""

import argparse

from benchmarks.rig import fresh
from tests.fakes.model import ScriptedModel
from tests.fakes.telegram import BotApi
from tests.storm import storm

MESSAGES, KILLS = 200, 10


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--seed", type=int, default=2)
    with ScriptedModel(first_token_seconds=0.03) as model, BotApi() as telegram, fresh() as cli:
        after = storm(cli, model, telegram, messages=MESSAGES, kills=KILLS, seed=options.parse_args().seed)
    print(f"Failed requests: {after.mishaps}. Kills: {KILLS}. Answered: {len(set(after.answered))}.")
    print(f"All {MESSAGES}, in order: {after.answered == [*range(MESSAGES)]}.")
    print(f"Repeats after a drop: {after.after_drop}; a kill: {after.after_kill}; else: {after.unexplained}.")


if __name__ == "__main__":
    main()
