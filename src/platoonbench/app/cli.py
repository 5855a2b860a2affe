"""The program's entry point. It imports next to nothing, so that Ctrl-C is answered from the start."""

import sys

from platoonbench.app.stopping import supervised


def main(conclude: bool = True) -> None:
    def work() -> int:
        from platoonbench.app import command

        return command.run(sys.argv[1:], conclude)

    supervised(work)
