"""The records that replicas keep in their shared folder. tests/cluster runs real replicas."""

from selu_bridge.state.folder import State
from selu_bridge.state.replicas import Replicas


def test_one_that_leaves_takes_no_gateway_from_one_that_stays(tmp_path):
    leaving, staying = (Replicas(State(tmp_path), host, 1) for host in ("old", "new"))
    with leaving.present(), staying.present():
        staying.arrive()
        assert leaving.leave()
        staying.register_gateway("secret", 2)
        leaving.register_gateway("secret", 3)
        leaving.unregister_gateway("secret")

        assert staying.gateway("secret") == ("new", 2)
