import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def sqlite():
    with closing(sqlite3.connect(":memory:")) as connection:
        yield connection


@pytest.fixture(scope="session")
def duckdb():
    config = {"threads": 1, "autoinstall_known_extensions": False}
    with pytest.importorskip("duckdb").connect(config=config) as connection:
        yield connection


@pytest.fixture(scope="session")
def postgresql():
    """A server of the tests' own, which listens only on a socket in a private folder."""
    psycopg = pytest.importorskip("psycopg")
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=""
    )
    if not found:
        pytest.skip("PostgreSQL's server is not installed")
    programs = Path(found).resolve().parent
    user = "nobody" if os.geteuid() == 0 else None  # the server refuses to be root
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:  # a socket's path must be short

        def run(program, *arguments):
            command = [programs / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        if user:
            shutil.chown(folder, user)
        run("initdb", "--no-sync", "--no-locale", "-E", "UTF8", "-U", "tests", "-A", "trust")
        options = f"-k {folder} -p 5432 -c listen_addresses= -c fsync=off -c jit=off"
        run("pg_ctl", "start", "--wait", "-l", f"{folder}/log", "-o", options)
        try:
            place = {"host": folder, "port": 5432, "user": "tests", "dbname": "postgres"}
            with psycopg.connect(**place, autocommit=True, prepare_threshold=None) as connection:
                connection.execute("SET TIME ZONE 'Asia/Tokyo'")
                yield connection
        finally:
            run("pg_ctl", "stop", "--wait", "-m", "immediate")


@pytest.fixture(scope="session")
def browser():
    webdriver = pytest.importorskip("selenium.webdriver")
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program or not (driver := shutil.which("chromedriver")):
        pytest.skip("Chromium and its driver are not installed")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    for flag in ("headless", "no-sandbox", "disable-dev-shm-usage", "window-size=1300,1000"):
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")  # the pages must work offline
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chromium:
        yield chromium
