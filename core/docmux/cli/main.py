"""The `docmux` command."""

import gc
import logging


def main() -> None:
    # Start-up makes almost no garbage, and looking for it takes a tenth of the time. See `resume_collecting`.
    gc.disable()
    import click

    from docmux.cli.commands import docmux
    from docmux.cli.terminal import SafeFormatter, harmless, prepare_stdout
    from docmux.errors import ConfigError, DocmuxError, log
    from docmux.protocol.running import exit_now

    prepare_stdout()
    handler = logging.StreamHandler()
    handler.setFormatter(SafeFormatter("docmux: %(message)s"))
    logging.basicConfig(handlers=[handler])
    log.setLevel(logging.INFO)
    try:
        status = docmux.main(prog_name="docmux", standalone_mode=False, windows_expand_args=False)
    except click.ClickException as error:
        # Click quotes some of the arguments that it names, but not all.
        click.UsageError(harmless(error.format_message()), getattr(error, "ctx", None)).show()
        status = error.exit_code
    except click.Abort:
        status = 130
    except DocmuxError as error:
        for line in str(error).splitlines():
            log.error("%s", line)
        status = 2 if isinstance(error, ConfigError) else 1
    exit_now(status or 0)
