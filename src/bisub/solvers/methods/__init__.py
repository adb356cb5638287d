"""What each `method=` name runs: a sequence of the algorithms in the folders beside this one."""
