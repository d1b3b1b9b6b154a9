"""Prints the requirements that check-floors installs, with each floor turned into a pin."""

import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))["project"]
extras = project["optional-dependencies"]
# Playwright and Selenium are large, and no browser is used here.
tools = [tool for tool in extras["test"] if not tool.startswith(("turnhall", "playwright", "selenium"))]
for requirement in project["dependencies"] + extras["cluster"] + extras["rl"] + tools:
    print(requirement.replace(">=", "=="))
