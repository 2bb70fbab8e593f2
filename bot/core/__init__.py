"""The bus and the subscribers that decide. They are synchronous, and the same in every mode."""
