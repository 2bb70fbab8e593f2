"""What a running bot does by the calendar: the daily report, retraining, reconciliation and backups."""
