"""Imports Newton, with Warp set to compile no derivatives of its kernels."""

import warp as wp

# Each of Newton's modules takes this setting as it is imported.
wp.config.enable_backward = False

import newton  # noqa: E402

__all__ = ["SCRIPT_IMPORTS", "newton", "wp"]

SCRIPT_IMPORTS = "import warp as wp\n\nwp.config.enable_backward = False\nimport newton\n"
