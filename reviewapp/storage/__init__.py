"""What every room's tables share: the bulk writer, append-only rows and field types."""
