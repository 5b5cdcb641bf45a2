"""Packages and installs, each put to work away from the checkout."""

import os
import shutil
from pathlib import Path

import pytest
from support.sysfs import Sysfs
from support.tools import BUILD, ROOT, free_port, run

TOOLS = ["ibfabricerr", "ibkv", "ibtraffic", "rdmans", "rdmaprobe", "rdmastat", "rdmatriage"]
HOST_TOOLS = ["ibtraffic", "rdmans", "rdmastat"]
MANUAL = {"share/man/man7/rdmakit.7", "share/man/man5/rdmakit-files.5", "share/doc/rdmakit/README.md", "share/doc/rdmakit/CHANGELOG.md",
          *(f"share/doc/rdmakit/docs/{page.name}" for page in (ROOT / "docs").iterdir())}


def write_main_jobs(fabric, directory):
    """A script, with all that it needs beside it, that has each tool on PATH do its job."""
    Sysfs(directory / "host").add_gpu_node(adapters=2)
    shutil.copy(fabric.simulator_library, directory / "simulator.so")
    fabric.plant("leaf001", 2, SymbolErrorCounter=500)
    address = f"127.0.0.1:{free_port()}"
    (directory / "jobs.sh").write_text(f"""set -ex; cd "$(dirname "$0")"
        IBSIM_SOCKNAME={fabric.env()["IBSIM_SOCKNAME"]} LD_PRELOAD=$PWD/simulator.so ibfabricerr | grep 'node00005.* <-> leaf001 port 2'
        rdmastat --sysroot host | grep 'mlx5_1.*active'
        ibtraffic --sysroot host -i 0.01 --count 1 | grep mlx5_1/1
        rdmans --sysroot host --json | grep '"owners"'
        echo 'h1:1:1 [0] NCCL INFO Using network Socket' | rdmatriage | grep TCP
        rdmaprobe --ranks 1 --json | grep '"probe": "result"'
        ibkv serve --transport tcp --listen {address} 2>serve.log & trap "kill $!" EXIT
        for try in $(seq 100); do [ -s serve.log ] || sleep 0.1; done
        ibkv bench {address} --transport tcp --ops 1000 --keys 100 --json | grep '"corrupt": 0'
        echo all jobs done""")


def installed_files(tools):
    return MANUAL | {path.format(tool) for tool in tools for path in (
        "bin/{}", "share/man/man1/{}.1", "share/bash-completion/completions/{}", "share/fish/vendor_completions.d/{}.fish")}


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    directory = tmp_path_factory.mktemp("packages")
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", directory, timeout=600)
    return directory


def test_rpm_has_its_files_and_dependencies(packages):
    (rpm,) = packages.glob("*.rpm")
    files = {name.removeprefix("/usr/").removesuffix(".gz") for name in run("rpm", "-qpl", rpm).stdout.split()}
    assert installed_files(TOOLS) <= files and not {"bin", "share/man", "lib/systemd/system"} & files
    needs = run("rpm", "-qp", "--requires", rpm).stdout
    assert all(library in needs for library in ("libibumad.so.3", "libibverbs.so.1", "libmnl.so.0", "libncursesw.so.6"))


def test_deb_works_in_a_minimal_debian(packages, small, tmp_path):
    (deb,) = packages.glob("*.deb")
    files = {line.split()[-1].removeprefix("./usr/").removesuffix(".gz") for line in run("dpkg-deb", "--contents", deb).stdout.splitlines()}
    assert installed_files(TOOLS) <= files
    jobs = tmp_path / "jobs"
    jobs.mkdir()
    write_main_jobs(small, jobs)
    shutil.copy(deb, jobs / "rdmakit.deb")
    release = run("sh", "-c", ". /etc/os-release; echo $VERSION_CODENAME").stdout.strip()
    sources = [path for path in (Path("/etc/apt/sources.list"), *Path("/etc/apt/sources.list.d").glob("debian.*")) if path.exists()]
    result = run("mmdebstrap", "--variant=apt", "--format=null", f"--customize-hook=copy-in {jobs} /",
                 '--customize-hook=chroot "$1" apt-get -qq -y --no-install-recommends install /jobs/rdmakit.deb',
                 '--customize-hook=chroot "$1" sh /jobs/jobs.sh', release, "-", *sources, timeout=900)
    assert "all jobs done" in result.stdout + result.stderr


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A clone, by URL, of a repository that holds the working tree."""
    origin, clone = tmp_path_factory.mktemp("origin") / "rdmakit", tmp_path_factory.mktemp("clone")
    shutil.copytree(ROOT, origin, symlinks=True, ignore=lambda folder, names: [
        name for name in names if Path(folder) == ROOT and (name == ".git" or name.startswith("build"))])
    run("sh", "-c", "git init -q && git add -A && git -c user.name=test -c user.email=test@localhost commit -qm test", cwd=origin)
    run("git", "clone", "-q", origin.as_uri(), clone)
    return clone


def build_and_install(source, staging, *options):
    # With ./dev's compiler flags, ccache already holds the objects.
    env = {"CCACHE_BASEDIR": str(source), "DESTDIR": str(staging)}
    run("cmake", "-S", ".", "-B", "build", "--fresh", "-G", "Ninja", "-DCMAKE_INSTALL_PREFIX=/opt/rdmakit", "-DCMAKE_CXX_COMPILER_LAUNCHER=ccache",
        "-DCMAKE_CXX_FLAGS_RELEASE=-O2", f"-DRDMAKIT_STRICT={os.environ.get('RDMAKIT_STRICT', 'OFF')}", *options, cwd=source, env=env)
    run("cmake", "--build", "build", "-j", os.cpu_count(), cwd=source, env=env, timeout=1800)
    run("cmake", "--install", "build", cwd=source, env=env)
    shutil.rmtree(source / "build")
    return staging / "opt/rdmakit"


def test_install_from_a_clone(clone, small, tmp_path):
    prefix = build_and_install(clone, tmp_path / "staging")
    assert all((prefix / name).is_file() for name in installed_files(TOOLS))
    write_main_jobs(small, tmp_path)
    assert "all jobs done" in run("sh", tmp_path / "jobs.sh", env={"PATH": f"{prefix}/bin:/usr/bin:/bin"}).stdout
    for tool in TOOLS:
        libraries = run("ldd", prefix / "bin" / tool).stdout
        assert "libfmt" not in libraries
        assert ("libibverbs" in libraries, "libibumad" in libraries) == (tool in ("ibkv", "rdmaprobe"), tool in ("ibfabricerr", "ibtraffic"))


def test_host_tools_build_without_infiniband_libraries(clone, tmp_path):
    hidden = tmp_path / "pkg-config"
    hidden.write_text('#!/bin/sh\ncase "$*" in *libib*) exit 1 ;; esac\nexec pkg-config "$@"\n')
    hidden.chmod(0o755)
    prefix = build_and_install(clone, tmp_path / "staging", "-DRDMAKIT_FABRIC=OFF", "-DRDMAKIT_IBKV=OFF", f"-DPKG_CONFIG_EXECUTABLE={hidden}")
    assert sorted(path.name for path in (prefix / "bin").iterdir()) == HOST_TOOLS
    assert not any("libib" in run("ldd", prefix / "bin" / tool).stdout for tool in HOST_TOOLS)
    assert "cannot read a fabric" in run(prefix / "bin/ibtraffic", "fabric", exit=3).stderr
