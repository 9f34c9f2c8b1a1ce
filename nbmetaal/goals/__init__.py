"""What answers are for: how good the model is, and when to stop."""
