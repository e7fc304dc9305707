"""Find the packages. ``theorems/`` is installed inside ``emcheck``, which TOML alone cannot say."""

from setuptools import find_packages, setup

setup(
    package_dir={"emcheck": "emcheck", "emcheck.theorems": "theorems"},
    packages=[
        name if name.startswith("emcheck") else f"emcheck.{name}"
        for name in find_packages(include=["emcheck", "emcheck.*", "theorems", "theorems.*"])
    ],
)
