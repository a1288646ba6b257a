"""The rows that transition rewards cannot see."""
