"""What replicas note in their shared folder. The cluster's tests have them at work."""

from selu_bridge.replicas import Replicas
from selu_bridge.state import State


def test_one_that_leaves_takes_no_gateway_from_one_that_stays(tmp_path):
    leaving, staying = (Replicas(State(tmp_path), host, 1) for host in ("old", "new"))
    with leaving.present(), staying.present():
        staying.arrive()
        assert leaving.leave()
        staying.note_gateway("secret", 2)
        leaving.note_gateway("secret", 3)
        leaving.forget_gateway("secret")

        assert staying.gateway("secret") == ("new", 2)
