import click

from memex_harness.cli.options import Invocation, common_options


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@common_options
def command(invocation: Invocation, shell: str) -> None:
    """Print a script that completes commands, options and slugs.

    \b
    bash: eval "$(harness completion bash)"   in ~/.bashrc
    zsh:  eval "$(harness completion zsh)"    in ~/.zshrc, after compinit
    fish: harness completion fish > ~/.config/fish/completions/harness.fish
    """
    from click.shell_completion import shell_complete

    shell_complete(
        click.get_current_context().find_root().command, {}, "harness", "_HARNESS_COMPLETE", f"{shell}_source"
    )
