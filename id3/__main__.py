"""The entry point of `id3` and of `python -m id3`."""

import gc
import os


def main() -> None:
    """Run the id3 command given in `sys.argv`, and exit with its status. To start faster, this
    limits the BLAS library to one thread by default, and pauses garbage collection during the
    imports.

    Starting the BLAS threads, which id3 never uses, and collecting garbage during the imports would
    otherwise take a quarter of a short run.
    """
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.disable()
    from id3 import cli

    gc.freeze()
    gc.enable()
    cli.main()


if __name__ == "__main__":
    main()
