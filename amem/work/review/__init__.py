"""Reviewing candidates: notes that agents and importers propose, and that the user accepts or rejects."""
