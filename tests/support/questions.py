"""Asking and changing questions through the Python API."""

import pytest

import amem

QUESTION = "Which library should parse the dates?"


OPTIONS = ["dateutil", "arrow"]


def ask(machine, question=QUESTION, cwd=None, **inputs):
    with machine.open(cwd, actor="claude") as memory:
        inputs = {"options": OPTIONS, "recommend": "dateutil", "classes": "tech", **inputs}
        return memory.decisions.ask(question, **inputs)


def listed(machine, **filters):
    with machine.open() as memory:
        return memory.decisions.list(limit=0, **filters)


def standing(machine):
    return [(each.status, each.choice) for each in listed(machine)]


def code_of(call):
    with pytest.raises(amem.AmemError) as refused:
        call()
    return refused.value.code


def change(machine, checkpoint, choice="arrow", **options):
    with machine.open() as memory:
        preview = memory.decisions.change(checkpoint.id, choice, **options).preview
        return memory.decisions.change(checkpoint.id, choice, apply=preview, **options)
