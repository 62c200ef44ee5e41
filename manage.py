#!/usr/bin/env python
"""Django's own commands, such as makemigrations. Users run `reviewapp`."""

from django.core.management import execute_from_command_line

from reviewapp.config import use_settings

if __name__ == "__main__":
    use_settings()
    execute_from_command_line()
