"""Review and adjudicate LLM outputs, and learn how far automatic graders can be trusted."""
