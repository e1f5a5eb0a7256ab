"""The rows of handoffs, which say where work stands on a branch.

They are apart from `workspace` so that briefs and purges can import them.
"""
