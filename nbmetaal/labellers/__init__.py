"""Those who answer: their prices, pace and patience, what their votes come to, and task sheets for them."""
