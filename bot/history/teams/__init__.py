"""Soccer and hockey files, and the history that their rows make."""
