"""Puts the library's norm and gated activation into a pretrained model, and compares the two.

Run `python smollm2.py`, or name some of plain, autocast and compiled.
"""

import copy
import sys

import layers
import torch
from torch import Tensor, nn
from transformers import AutoModelForCausalLM, AutoTokenizer

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TEXT = "An operator should mean the same thing wherever it is called."


class Norm(nn.Module):
    def __init__(self, original: nn.Module) -> None:
        super().__init__()
        self.weight, self.eps = original.weight, original.variance_epsilon

    def forward(self, x: Tensor) -> Tensor:
        return layers.rms_norm(x, self.weight, eps=self.eps)


class GatedLayer(nn.Module):
    def __init__(self, original: nn.Module) -> None:
        super().__init__()
        self.gate_proj, self.up_proj = original.gate_proj, original.up_proj
        self.down_proj = original.down_proj

    def forward(self, x: Tensor) -> Tensor:
        halves = torch.cat([self.gate_proj(x), self.up_proj(x)], dim=-1)
        return self.down_proj(layers.silu_and_mul(halves))


def with_our_operators(original: nn.Module, way: str) -> nn.Module:
    model = copy.deepcopy(original)
    for layer in model.model.layers:
        layer.input_layernorm = Norm(layer.input_layernorm)
        layer.post_attention_layernorm = Norm(layer.post_attention_layernorm)
        layer.mlp = GatedLayer(layer.mlp)
    model.model.norm = Norm(model.model.norm)
    if way == "compiled":
        # The layers are alike, so one graph serves all thirty.
        for part in (*model.model.layers, model.model.norm):
            part.compile(fullgraph=True)
    return model


def logits_and_gradients(model: nn.Module, tokens: Tensor, way: str) -> tuple[Tensor, Tensor]:
    with torch.autocast("cpu", enabled=way == "autocast"):
        logits = model(tokens, use_cache=False).logits.float()
    loss = nn.functional.cross_entropy(logits[0, :-1], tokens[0, 1:])
    gradients = torch.autograd.grad(loss, list(model.parameters()))
    return logits.detach(), torch.cat([each.flatten() for each in gradients])


def distances(found: tuple[Tensor, ...], exact: tuple[Tensor, ...]) -> str:
    ratios = ((a - b).norm() / b.norm() for a, b in zip(found, exact, strict=True))
    return " ".join(f"{each:.1e}" for each in ratios)


def main(ways: list[str]) -> None:
    original = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
    tokens = AutoTokenizer.from_pretrained(MODEL)(TEXT, return_tensors="pt").input_ids
    exact = logits_and_gradients(original, tokens, "plain")
    print("Relative distance of logits and gradients from the original's in float32:")
    for way in ways:
        found = logits_and_gradients(with_our_operators(original, way), tokens, way)
        print(f"{way}: {distances(found, exact)}")
    if "autocast" in ways:
        rounded = logits_and_gradients(original, tokens, "autocast")
        print(f"the original under autocast: {distances(rounded, exact)}")


if __name__ == "__main__":
    main(sys.argv[1:] or ["plain", "autocast", "compiled"])
