"""A finished model outside its session: its file, and scoring other files with it."""
