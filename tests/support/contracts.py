"""Checking a value against its schema in contracts/."""

import json

from jsonschema import Draft202012Validator

from scripts import generate


def closed(schema):
    """The published schemas allow later fields. Today's output must have none that they do not name."""
    if not isinstance(schema, dict):
        return schema
    schema = {key: value if key == "allOf" else closed(value) for key, value in schema.items()}
    is_record = schema.get("type") == "object" and "properties" in schema
    return {"additionalProperties": False, **schema} if is_record else schema


def contract(name):
    return json.loads((generate.ROOT / "contracts" / f"{name}.schema.json").read_text())


def validate(name, value):
    Draft202012Validator(closed(contract(name))).validate(value)
