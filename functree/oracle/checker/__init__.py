"""The definitions, restated apart from the grower. Start at `candidates`, then read `growth`."""
