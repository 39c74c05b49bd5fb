"""What a call must do, as steps that hold no C++ and no Python. Both are printed from them."""

from .model import Plan
from .planner import plan_call

__all__ = ["Plan", "plan_call"]
