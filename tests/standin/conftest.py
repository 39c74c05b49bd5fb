"""The tests under inside/ need the stand-in's build of the package, which test_suite.py makes."""

import os

collect_ignore = [] if "OPWRIGHT_STANDIN" in os.environ else ["inside"]
