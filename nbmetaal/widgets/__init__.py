"""Notebook widgets: a panel to label in, a dashboard, the two together, and a race between policies.

Each is in the module of its own name, so that one loads without the others.
"""
