"""The `nbmetaal` command."""
