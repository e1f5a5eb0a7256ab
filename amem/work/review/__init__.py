"""Candidates: what agents and importers propose, until the person accepts or rejects it."""
