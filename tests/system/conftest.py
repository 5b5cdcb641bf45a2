import pytest
from support.fabric import Fabric, fat_tree, small_tree


@pytest.fixture
def small(tmp_path):
    with Fabric(tmp_path, small_tree()) as fabric:
        yield fabric


@pytest.fixture
def reference(tmp_path):
    with Fabric(tmp_path, fat_tree()) as fabric:
        yield fabric
