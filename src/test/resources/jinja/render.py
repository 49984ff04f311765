"""Prints what Python's Jinja makes of each template, as a JSON list. A template that fails gives null."""
import json
import sys

from jinja2 import StrictUndefined
from jinja2.sandbox import SandboxedEnvironment


def render(template):
    with open(sys.argv[2], encoding="utf-8") as inputs:
        names = json.load(inputs)
    try:
        return SandboxedEnvironment(undefined=StrictUndefined).from_string(template.replace("⏎", "\n")).render(names)
    except Exception:
        return None


with open(sys.argv[1], encoding="utf-8") as templates:
    print(json.dumps([render(line.rstrip("\n")) for line in templates]))
