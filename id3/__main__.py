"""Where `id3` and `python -m id3` begin."""

import gc
import os


def main() -> None:
    # Starting BLAS's threads, which id3 never uses, and looking for garbage among newly imported
    # modules would take a quarter of a small run.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.disable()
    from id3 import cli

    gc.freeze()
    gc.enable()
    cli.main()


if __name__ == "__main__":
    main()
