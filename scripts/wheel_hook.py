"""Hatch runs this for every wheel. It adds the machine code that `build_wheel.py` has made."""

import os

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ShippedCode(BuildHookInterface):
    def initialize(self, version: str, build_data: dict) -> None:
        if folder := os.environ.get("OKEY_SHIPPED_CODE"):
            build_data["force_include"][folder] = "okey_env/jit/shipped"
            build_data.update(pure_python=False, infer_tag=True)
