"""Jobs, which are made and checked before anything is trained or written."""
