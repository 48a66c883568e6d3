"""What an expert would write in Python for the same job. Each runs in a process of its own."""
