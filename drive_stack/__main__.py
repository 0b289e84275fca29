import sys

from drive_stack.cli.main import main

sys.exit(main())
