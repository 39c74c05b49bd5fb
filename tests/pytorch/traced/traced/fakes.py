"""A fake kernel that disagrees with the real one."""

import torch

torch.library.register_fake("traced::wrong_fake", lambda x: x.new_empty(x.shape[0] + 1))
