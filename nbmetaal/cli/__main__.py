import sys

from nbmetaal.cli.main import main

sys.exit(main())
