"""`symcheck server`."""

import click

from symcheck.checking.options import Options
from symcheck.cli.parameters import seed_option, size_option


@click.command("server")
@size_option
@seed_option
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # Some editors always pass this.
def command(size: tuple[int, int], seed: int) -> None:
    """Serve an editor by the Language Server Protocol, on standard input and output."""
    from symcheck.server.protocol import create_server

    create_server(Options(size, seed)).start_io()
