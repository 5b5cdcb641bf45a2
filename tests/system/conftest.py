import pytest
from support.fabric import Fabric, fat_tree, small_tree
from support.site import Site


@pytest.fixture
def small(tmp_path):
    with Fabric(tmp_path, small_tree()) as fabric:
        yield fabric


@pytest.fixture
def reference(tmp_path):
    with Fabric(tmp_path, fat_tree()) as fabric:
        yield fabric


@pytest.fixture(scope="module")
def snapshot(tmp_path_factory):
    with Fabric(tmp_path_factory.mktemp("fabric"), small_tree()) as fabric:
        return fabric.json("ibfabricerr", "sweep")


@pytest.fixture
def site(tmp_path, snapshot):
    return Site(tmp_path, snapshot)
