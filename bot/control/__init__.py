"""The operator's commands, written once for the CLI, the dashboard and Slack. `control.Control` is the way in."""
