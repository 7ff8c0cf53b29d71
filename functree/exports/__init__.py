"""Trees as text, dictionaries, pictures and programs."""
