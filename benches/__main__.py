"""Measures mutate. Run it from the repository's root."""

import argparse

from benches.commands import (
    durations,
    faults,
    growth,
    kill,
    labels,
    lost_kills,
    restores,
    scoreboard,
    stripped,
    sweep,
)

COMMANDS = {
    "scoreboard": scoreboard,
    "labels": labels,
    "faults": faults,
    "stripped": stripped,
    "sweep": sweep,
    "restores": restores,
    "lost-kills": lost_kills,
    "growth": growth,
    "durations": durations,
    "kill": kill,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m benches", description=__doc__)
    subcommands = parser.add_subparsers(dest="subcommand", metavar="SUBCOMMAND", required=True)
    for name, module in COMMANDS.items():
        description = module.__doc__ or ""
        summary = description.partition("\n")[0]
        module.add_arguments(subcommands.add_parser(name, help=summary, description=description))
    options = parser.parse_args()
    COMMANDS[options.subcommand].run(options)


if __name__ == "__main__":
    main()
