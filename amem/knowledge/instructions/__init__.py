"""Agents' instruction and memory files: where they are, which host loads them, and the rules that they hold."""
