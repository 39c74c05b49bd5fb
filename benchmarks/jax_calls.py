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

    handler = {"a hand-written handler": in_a_loop(build_handler())}
    rows = [
        *compare("eager, 4 float32", eager(noop.unary), {"`jnp.negative`": eager(jnp.negative)}),
        *compare("one step of a loop under `jit`", in_a_loop(noop.unary), handler),
    ]
    return [Table("In JAX, with a kernel that does nothing", COLUMNS, rows)]


def build_handler() -> Callable[[Any], Any]:
    library = ctypes.CDLL(compile_peer("xla_ffi", "-isystem", jax.ffi.include_dir()))
    jax.ffi.register_ffi_target("noop_peer", jax.ffi.pycapsule(library.Unary), platform="cpu")
    return lambda x: jax.ffi.ffi_call("noop_peer", jax.ShapeDtypeStruct(x.shape, x.dtype))(x)
