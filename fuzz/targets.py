"""Every parser, by the name that `python -m fuzz` takes."""

from fuzz import files, nope, rules, terminal, web, wires

TARGETS = {
    name: t for module in (wires, nope, rules, files, terminal, web) for name, t in module.TARGETS.items()
}
