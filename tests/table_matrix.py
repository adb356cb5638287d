import numpy as np


def matrix(table, allow_empty=False):
    """The numeric columns of a table, side by side."""
    names = filter(table.is_numeric, table.names)
    return np.column_stack([table.numbers(name, allow_empty=allow_empty) for name in names])
