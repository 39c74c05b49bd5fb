"""The cases need the project that a visit builds."""

import os

collect_ignore = [] if "OPWRIGHT_VISIT_DEVICE" in os.environ else ["cases"]
