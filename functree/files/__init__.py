"""Tables out of files: `formats` finds the cells, and `meaning` decides what they are."""
