"""A plan as words, tables, pictures, a CAD layer and a report."""
