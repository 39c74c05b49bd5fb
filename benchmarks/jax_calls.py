"""What a small call costs in JAX, eagerly and inside `jit`."""

import ctypes
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp

from .calls import COLUMNS, SAMPLE_SECONDS, build_noop, compare, compile_peer
from .harness import Sample, Table, repeated

STEPS = 2000


def run() -> list[Table]:
    noop, x = build_noop(), jnp.ones(4)

    def eager(function: object) -> Sample:
        return repeated("f(x).block_until_ready()", {"f": function, "x": x}, SAMPLE_SECONDS)

    def in_a_loop(function: Callable[[Any], Any]) -> Sample:
        loop = jax.jit(lambda y: jax.lax.fori_loop(0, STEPS, lambda _, z: function(z), y))
        whole = eager(loop)
        return lambda: whole() / STEPS

    def resizing(function: Callable[..., Any]) -> Sample:
        """Each step has two calls, so that none has the shapes of the one before it."""
        whole = in_a_loop(lambda y: function([function([y], 5)], 4))
        return lambda: whole() / 2

    unary, resized = build_handlers()
    peer = "a hand-written handler"
    rows = [
        *compare("eager, 4 float32", eager(noop.unary), {"`jnp.negative`": eager(jnp.negative)}),
        *compare("one step of a loop under `jit`", in_a_loop(noop.unary), {peer: in_a_loop(unary)}),
        *compare(
            "the same, with a list, an int, a string and changing shapes",
            resizing(noop.resized),
            {peer: resizing(resized)},
        ),
    ]
    return [Table("In JAX, with a kernel that does nothing", COLUMNS, rows)]


def build_handlers() -> tuple[Callable[..., Any], Callable[..., Any]]:
    library = ctypes.CDLL(compile_peer("xla_ffi", "-isystem", jax.ffi.include_dir()))
    for name in ("Unary", "Resized"):
        jax.ffi.register_ffi_target(name, jax.ffi.pycapsule(library[name]), platform="cpu")

    def unary(x: Any) -> Any:
        return jax.ffi.ffi_call("Unary", jax.ShapeDtypeStruct(x.shape, x.dtype))(x)

    def resized(parts: list[Any], count: int) -> Any:
        call = jax.ffi.ffi_call("Resized", jax.ShapeDtypeStruct((count,), jnp.float32))
        return call(*parts, count=count, mode="sum")

    return unary, resized
