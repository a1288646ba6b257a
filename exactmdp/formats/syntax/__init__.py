"""From bytes to a document: mappings, lists, text, arrays or a sheet, with no meaning yet."""
