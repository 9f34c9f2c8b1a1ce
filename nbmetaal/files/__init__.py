"""Reading and writing file formats. Nothing here knows of sessions."""
