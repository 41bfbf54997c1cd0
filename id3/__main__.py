"""python -m id3"""

from id3.cli import main

main()
