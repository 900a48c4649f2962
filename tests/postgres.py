"""A real PostgreSQL server for the tests: started once, on the loopback address, and removed at exit."""

import atexit
import functools
import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

OWNER = "owner"
GROUP = "staff"
MEMORY = Path("/dev/shm")


class Server:
    def __init__(self, programs, durable=False):
        self.programs = programs
        self.folder = Path(
            tempfile.mkdtemp(prefix="sigdesk-postgres-", dir=None if durable else memory_folder())
        )
        self.user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None  # it refuses root
        if self.user:
            shutil.chown(self.folder, self.user)
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            self.port = free.getsockname()[1]
        self.numbers = itertools.count()
        self.run(
            "initdb", "--no-sync", "--auth=trust", "--username=postgres", "--encoding=UTF8", "--locale=C"
        )
        with (self.folder / "data" / "postgresql.conf").open("a") as settings:
            settings.write(
                f"listen_addresses = '127.0.0.1'\nport = {self.port}\nunix_socket_directories = ''\n"
            )
            settings.write(f"fsync = {durable}\n")
        atexit.register(self.remove)
        self.start()
        self.sql(f"CREATE ROLE {OWNER} LOGIN", f"CREATE ROLE {GROUP}")

    def run(self, program, *arguments, check=True):
        command = [self.programs / program, "-D", self.folder / "data", *arguments]
        subprocess.run(command, user=self.user, cwd=self.folder, check=check, stdout=subprocess.DEVNULL)

    def start(self):
        self.run("pg_ctl", "start", "--wait", "--log", self.folder / "log")

    def crash(self):
        self.run("pg_ctl", "stop", "--wait", "--mode=immediate", check=False)

    def remove(self):
        self.crash()
        shutil.rmtree(self.folder)

    def url(self, database, login=OWNER):
        return f"postgresql://{login}@127.0.0.1:{self.port}/{database}"

    def sql(self, *statements, database="postgres"):
        """As the superuser."""
        import psycopg

        with psycopg.connect(self.url(database, "postgres"), autocommit=True) as connection:
            for statement in statements:
                connection.execute(statement)

    def new_database(self):
        name = f"desk{next(self.numbers)}"
        self.sql(f"CREATE DATABASE {name} OWNER {OWNER} STRATEGY FILE_COPY")
        return name

    def add_login(self, login):
        create = f"CREATE ROLE {login} LOGIN IN ROLE {GROUP}"
        self.sql(f"DO $$ BEGIN {create}; EXCEPTION WHEN duplicate_object THEN NULL; END $$")


def memory_folder():
    """Each test's database is hundreds of files, which a disk is slow to make and remove."""
    return MEMORY if MEMORY.is_dir() and shutil.disk_usage(MEMORY).free > 2e9 else None


def find_programs():
    pytest.importorskip("psycopg")
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL is not installed")
    return Path(found).resolve().parent


@functools.cache
def shared_server():
    return Server(find_programs())
