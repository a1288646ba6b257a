"""One view for each subpackage: `describe` gives an object's blocks, `document` its JSON data."""
