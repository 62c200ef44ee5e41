from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from reviewapp.config import use_settings

use_settings()
application = get_wsgi_application()
# Loading the views now, before gunicorn forks, shares their memory and spares the first visitor the wait.
get_resolver().url_patterns  # noqa: B018
