"""Questions that agents ask, the policy that decides some of them automatically, and the user's answers.

Rows, tables and the public API call a question a checkpoint.
"""
