"""CSV files as people save them, and what their headings and cells mean."""
