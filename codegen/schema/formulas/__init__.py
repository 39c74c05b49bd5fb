"""The language of `backward` and `tangents`."""
