"""Those who answer: their pace, their patience, and task sheets for them."""
