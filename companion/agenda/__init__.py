"""What lies ahead for the user: reminders, tasks and dates."""
