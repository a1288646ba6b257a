"""The one validator behind every format: numbers, rows, repairs and limits."""
