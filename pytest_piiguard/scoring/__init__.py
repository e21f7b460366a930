"""From predictions to outcomes, rates and intervals. Every metric is defined here, once."""
