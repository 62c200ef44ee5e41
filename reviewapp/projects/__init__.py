"""Projects, rubric versions, members and history."""
