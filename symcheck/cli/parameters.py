"""Options that any command which runs a check may take."""

import re

import click

_LARGEST_SIZE = 8


def _parse_size(context: click.Context, parameter: click.Parameter, text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,9})[xX×]([0-9]{1,9})", text)
    if not match or not all(1 <= int(number) <= _LARGEST_SIZE for number in match.groups()):
        raise click.BadParameter(f"write states x actions, each from 1 to {_LARGEST_SIZE}, such as 3x2")
    return int(match[1]), int(match[2])


size_option = click.option(
    "--size",
    default="2x2",
    show_default=True,
    metavar="SxA",
    callback=_parse_size,
    help="States and actions of the MDP on which identities are shown symbolically.",
)
seed_option = click.option("--seed", default=0, show_default=True, metavar="N", help="Seed of the sampled MDPs.")
jobs_option = click.option(
    "--jobs",
    "-j",
    type=click.IntRange(min=1),
    metavar="N",
    help="Processes to use. By default every core, when that is faster.",
)
