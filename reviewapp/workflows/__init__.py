"""Steps that span rooms."""
