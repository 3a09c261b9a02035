"""Reading and checking a user's files: tables, workbooks and arrays of features."""
