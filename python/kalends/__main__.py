import sys

from kalends._cli import main

sys.exit(main())
