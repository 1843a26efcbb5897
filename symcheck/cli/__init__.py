"""The `symcheck` command."""

import gc
from importlib import import_module
from typing import Any

import click

# Each command is `command` in the module of that name in this package, imported only when it is used.
COMMANDS = [
    "check",
    "explain",
    "notation",
    "server",
    "exercise",
    "grade",
    "selfcheck",
    "gradescope",
]
_INTERRUPTED = 130


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        # Terms and cached verdicts live long, and frequent collections would only walk them again.
        gc.set_threshold(100_000, 20)
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            # Left to click, this would exit with 1, which means that a step is false.
            ctx.exit(_INTERRUPTED)


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="symcheck", message="%(package)s %(version)s")
def main() -> None:
    """Check the derivations in reinforcement-learning notes, step by step."""
