"""Tables, charts, pages and progress bars. Nothing here knows what a run is."""
