import torch


@torch.library.register_fake("client::reversed")
def _(self):
    return torch.empty_like(self)
