"""The Celery app. Its messages only wake workers: the work itself is rows in the database."""

import os
import warnings

from celery import Celery
from celery.exceptions import SecurityWarning
from django.conf import settings

from reviewapp.config import use_settings

SWEEP_SECONDS = 3

use_settings()
# Django's checks import every page, and with them pandas, which a worker has no use for.
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")

# Its advice to root users names a --uid option that `reviewapp serve` does not have.
warnings.filterwarnings("ignore", category=SecurityWarning, message=".*superuser privileges")

app = Celery("reviewapp", include=["reviewapp.jobs.tasks"])
app.conf.update(
    task_ignore_result=True,
    task_publish_retry=False,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_prefetch_multiplier=1,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    beat_scheduler="celery.beat:Scheduler",
    beat_schedule={
        "sweep": {"task": "reviewapp.sweep", "schedule": SWEEP_SECONDS, "options": {"expires": 10 * SWEEP_SECONDS}}
    },
)

if settings.REDIS_URL:
    app.conf.broker_url = settings.REDIS_URL
else:
    _folders = {
        name: settings.HOME / "broker" / name for name in ("data_folder_in", "data_folder_out", "control_folder")
    }
    for _folder in _folders.values():
        _folder.mkdir(parents=True, exist_ok=True)
    app.conf.broker_url = "filesystem://localhost"
    app.conf.broker_transport = "reviewapp.config.broker:Transport"
    app.conf.broker_transport_options = {name: str(folder) for name, folder in _folders.items()} | {
        "polling_interval": 0.2
    }
