"""From what a user asks for to jobs, checked before anything is trained or written."""
