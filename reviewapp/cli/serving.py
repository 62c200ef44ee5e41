import ipaddress
import os
import shutil
from typing import Annotated

import typer

from reviewapp.cli.output import tell
from reviewapp.cli.startup import open_installation

Port = Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")]


def serve(
    host: Annotated[str, typer.Option(help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
    port: Port = 8000,
    workers: Annotated[int, typer.Option(min=1, max=64, help="Web server processes.")] = 2,
) -> None:
    """Run the web server, a worker and the scheduler, until Ctrl-C."""
    from reviewapp.cli.supervisor import listen, local_address, supervise

    listener = listen(host, port)
    bound = listener.getsockname()[0]
    os.environ.setdefault("REVIEWAPP_ALLOWED_HOSTS", bound if ipaddress.ip_address(bound).is_loopback else "*")
    open_installation()
    from django.conf import settings
    from django.db import connection

    from reviewapp.accounts.models import User

    empty = not User.objects.exists()
    connection.close()

    def announce() -> None:
        print(
            f"reviewapp is at http://{local_address(listener)}/ (data in {settings.HOME}). Ctrl-C stops it.", flush=True
        )
        if empty:
            tell("Nobody can sign in yet. Create a project with `reviewapp apply`, then use `reviewapp user add`.")

    supervise(listener, workers, announce)


def demo(
    port: Port = 8000,
    reset: Annotated[bool, typer.Option("--reset", help="Throw away what was done in the demo before.")] = False,
) -> None:
    """Serve a sample project, in a data folder of its own."""
    from filelock import FileLock, Timeout

    from reviewapp.cli.supervisor import listen, local_address, supervise
    from reviewapp.config.home import open_home
    from reviewapp.core.errors import Conflict

    listener = listen("127.0.0.1", port)
    home = open_home() / "demo"
    try:
        lock = FileLock(home.with_suffix(".lock")).acquire(blocking=False)
    except Timeout:
        raise Conflict("the demo is already running; stop it, or set REVIEWAPP_HOME to run a second") from None
    seeded = home / "seeded"
    if home.exists() and (reset or not seeded.exists()):
        shutil.rmtree(home)
    for name in ("DATABASE_URL", "REDIS_URL"):
        os.environ.pop(name, None)
    os.environ.update(REVIEWAPP_HOME=str(home), REVIEWAPP_DEMO="1")
    open_installation()
    from reviewapp.demo import seed
    from reviewapp.demo.simulator import SimulatedJudge

    with lock, SimulatedJudge() as judge:
        seed.connect_judge(judge.url)
        if not seeded.exists():
            tell("Setting up the sample project...")
            seed.fill()
            seeded.touch()
        links = [f"  {role:<9} http://{local_address(listener)}{path}" for role, path in seed.sign_in_paths().items()]
        greeting = "\n".join(
            ["The demo is ready. Open a link to sign in; the lead can do everything.", *links, "Ctrl-C stops it."]
        )
        supervise(listener, 2, lambda: print(greeting, flush=True))
