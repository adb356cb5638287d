"""Rules of thumb that tell walls from other ink. Only `drawing.find_walls` is used outside."""
