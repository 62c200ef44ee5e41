"""Opening the installation. Commands import the rest of the app only after this, which keeps --help quick."""

import io


def open_installation() -> None:
    """Start Django, and create or migrate the database if it needs it."""
    import django
    from filelock import FileLock

    from reviewapp.config import use_settings
    from reviewapp.core.errors import BadInput

    use_settings()
    try:
        django.setup()
    except OSError as error:
        raise BadInput(f"cannot use the data folder {error.filename}: {error.strerror}; set REVIEWAPP_HOME") from error
    except ValueError as error:
        raise BadInput("DATABASE_URL must look like postgres://USER:PASSWORD@HOST:PORT/NAME") from error

    from django.conf import settings
    from django.core.management import call_command
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    with FileLock(settings.HOME / "migrate.lock"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True, stdout=io.StringIO())
