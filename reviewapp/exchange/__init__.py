"""Outside files, turned into records and stored."""
