"""Task and Talk: ask for the two attributes that the task names."""
