"""Reading a log of rounds, as anyone may have saved it, into concepts and messages."""
