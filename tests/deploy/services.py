"""The parts of a cluster as processes on loopback: an S3 store, a Spark master and its workers."""

import asyncio
import secrets
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress
from ipaddress import ip_address

import psutil
import rattler
from pyarrow.fs import S3FileSystem

from thresher.shipped import cache_folder

BUCKET = "crawls"


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def wait_for(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"{condition} never held"
        time.sleep(0.1)
    return result


def family(process):
    with suppress(psutil.NoSuchProcess):
        return [process, *process.children(recursive=True)]
    return []


def connections(process):
    """The TCP and UDP sockets of a process and all that it started."""
    for member in family(process):
        with suppress(psutil.Error):
            yield from member.net_connections()


def listening(process):
    return {it.laddr for it in connections(process) if it.status == psutil.CONN_LISTEN}


def is_loopback(address):
    return ip_address(address.ip.removeprefix("::ffff:")).is_loopback


def kill(process):
    """As when a machine dies: no process gets to say anything."""
    for member in family(process):
        with suppress(psutil.NoSuchProcess):
            member.kill()
    process.wait()


@contextmanager
def running(command, log, **options):
    with log.open("w") as output:
        process = psutil.Popen(list(map(str, command)), stdout=output, stderr=subprocess.STDOUT, **options)
    try:
        yield process
    finally:
        if process.poll() is None:
            kill(process)


async def _install_seaweedfs(prefix):
    packages = await rattler.solve(["conda-forge"], ["seaweedfs 4.*"], virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(packages, prefix, show_progress=False)


@contextmanager
def s3_store(folder):
    """SeaweedFS with one bucket. Yields its process, and the variables that name it."""
    if not (weed := cache_folder() / "seaweedfs" / "bin" / "weed").exists():
        asyncio.run(_install_seaweedfs(weed.parents[1]))
    names = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    variables = {
        "AWS_ACCESS_KEY_ID": "thresher",
        "AWS_SECRET_ACCESS_KEY": secrets.token_hex(20),
        "AWS_REGION": "us-east-1",
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{ports['s3.port']}",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    flags = ports | {"dir": folder, "ip": "127.0.0.1", "ip.bind": "127.0.0.1", "s3.port.iceberg": 0}
    flags |= {"master.telemetry": "false", "master.volumeSizeLimitMB": 256, "volume.max": 32}
    folder.mkdir()
    command = [weed, "server", "-s3", *(f"-{name}={value}" for name, value in flags.items())]
    with running(command, folder / "weed.log", env=variables, cwd=folder) as process:
        wait_for(lambda: any(address.port == ports["s3.port"] for address in listening(process)))
        s3_files(variables).create_dir(BUCKET)
        yield process, variables


def s3_files(variables):
    return S3FileSystem(
        access_key=variables["AWS_ACCESS_KEY_ID"],
        secret_key=variables["AWS_SECRET_ACCESS_KEY"],
        region=variables["AWS_REGION"],
        endpoint_override=variables["AWS_ENDPOINT_URL"],
        allow_bucket_creation=True,
    )


@contextmanager
def spark_cluster(installation, folder):
    """A master and two workers of one core. Yields the master's address, and the three processes."""
    (port,) = free_ports(1)
    address = f"spark://127.0.0.1:{port}"
    machine = installation.having(
        PATH=f"{installation.folder}/bin:{installation.environment['PATH']}",
        SPARK_LOCAL_IP="127.0.0.1",
        SPARK_DAEMON_JAVA_OPTS="-XX:TieredStopAtLevel=1 -Dspark.master.rest.enabled=false",
        AWS_EC2_METADATA_DISABLED="true",
    )
    folder.mkdir()
    with ExitStack() as stack:

        def start(name, role, ready, *arguments):
            command = machine.command("spark-class", f"org.apache.spark.deploy.{role}", "--host", "127.0.0.1")
            log = folder / f"{name}.log"
            process = stack.enter_context(
                running([*command, "--webui-port", 0, *arguments], log, env=machine.environment, cwd=folder)
            )
            wait_for(lambda: ready in log.read_text())
            return process

        processes = [start("master", "master.Master", "ALIVE", "--port", port)]
        for name in ("worker-1", "worker-2"):
            size = ["--cores", 1, "--memory", "2g", "--work-dir", folder / name]
            processes.append(start(name, "worker.Worker", "Successfully registered", *size, address))
        yield address, processes
