"""Trees as text, dictionaries, files, pictures and programs."""
