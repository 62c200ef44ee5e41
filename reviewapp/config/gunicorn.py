"""gunicorn's settings."""

wsgi_app = "reviewapp.config.wsgi"
preload_app = True
# Threads keep a browser's idle connections, or one slow import, from occupying a whole worker.
threads = 4
graceful_timeout = 2
loglevel = "warning"
control_socket_disable = True
