"""What the user can do. `table` declares each action once, for the keys, the menus and every hint.

All but the commonest sheets are imported where they are opened, so that the first paint waits for none.
"""
