"""What all else builds on: classes, tasks, assignments, votes, samples and money."""
