"""Slack: its message format, incoming webhooks, and commands by Socket Mode."""
