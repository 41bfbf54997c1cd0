"""The entry point of `id3` and of `python -m id3`."""

import gc
import os


def main() -> None:
    """Import the command line quickly, run the command in `sys.argv`, and exit.

    Two things would otherwise take a quarter of a short run: starting the threads of the BLAS
    library, which id3 never uses, and garbage collection while the modules are being imported.
    """
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.disable()
    from id3 import cli

    gc.freeze()
    gc.enable()
    cli.main()


if __name__ == "__main__":
    main()
