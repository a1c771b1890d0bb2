"""Pages that people read: each is one file that works offline."""
