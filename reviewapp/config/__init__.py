"""Settings, root URLs, and the WSGI and Celery apps: wiring only."""
