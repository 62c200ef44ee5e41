"""Cases, candidates, subjects and the import batches that bring them."""
