"""Lets CMake run the kernel check that lies beside it, whether or not Opwright is installed."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from codegen.kernel_check import main

sys.exit(main())
