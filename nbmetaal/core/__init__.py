"""Classes, tasks, votes, the state and the loop: the model that all else builds on."""
