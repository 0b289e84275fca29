import socket

import pytest
from rosgraph_msgs.msg import Clock

from drive_stack.errors import InputError
from drive_stack.ros.isolation import DOMAIN_VARIABLE, isolate
from tests.ros.launching import WITHOUT_MODEL, wait_until, write_road

FIRST_EPHEMERAL_PORT = 32768


def test_a_simulation_ignores_the_shells_network_settings(launch, tmp_path, monkeypatch):
    with socket.socket(type=socket.SOCK_DGRAM) as server:
        server.bind(("127.0.0.1", 0))
        server.setblocking(False)
        monkeypatch.setenv("ROS_DISCOVERY_SERVER", f"127.0.0.1:{server.getsockname()[1]}")
        monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "OFF")
        monkeypatch.setenv("RMW_IMPLEMENTATION", "rmw_absent")
        monkeypatch.setenv("FASTRTPS_DEFAULT_PROFILES_FILE", str(tmp_path / "absent.xml"))
        monkeypatch.setenv("OPENBLAS_NUM_THREADS", "8")
        run = launch(scenario=write_road(tmp_path, 600), **WITHOUT_MODEL)
        run.await_text("I will move")
        with pytest.raises(BlockingIOError):
            server.recv(1)

    for node in run.nodes().values():
        # Sockets that only send take an ephemeral port.
        addresses = [each.laddr for each in node.net_connections("inet")]
        assert {ip for ip, port in addresses if port < FIRST_EPHEMERAL_PORT} == {"127.0.0.1"}
        assert node.environ()["OPENBLAS_NUM_THREADS"] == "1"


def test_every_topic_is_in_the_namespace_and_the_clock_runs(ros, launch, tmp_path):
    run = launch(scenario=write_road(tmp_path, 600), **WITHOUT_MODEL)
    namespace, node, clocks = run.await_driving(), ros.create_node("watcher"), []
    node.create_subscription(Clock, f"{namespace}/clock", clocks.append, 10)
    wait_until(lambda: ros.spin_once(node, timeout_sec=0) or len(clocks) > 2)
    seconds = [each.clock.sec + each.clock.nanosec / 1e9 for each in clocks]
    assert seconds[0] < seconds[1] < seconds[2] < 600

    for name in ("bridge", "inner_loop", "outer_loop"):
        wait_until(lambda name=name: (name, namespace) in node.get_node_names_and_namespaces())
        used = node.get_publisher_names_and_types_by_node(name, namespace)
        used += node.get_subscriber_names_and_types_by_node(name, namespace)
        assert {topic.rpartition("/")[0] for topic, _ in used} == {namespace}
    node.destroy_node()


def test_the_environment_is_replaced_but_not_emptied():
    shell = {"ROS_STATIC_PEERS": "vehicle", "ROS_DOMAIN_ID": "0", "ROS_DISTRO": "jazzy", "A": "b"}
    isolated = isolate(shell)
    assert "ROS_STATIC_PEERS" not in isolated
    assert (isolated["ROS_DOMAIN_ID"], isolated["ROS_DISTRO"], isolated["A"]) == (
        "73",
        "jazzy",
        "b",
    )


@pytest.mark.parametrize("domain", ["233", "-1", "car"])
def test_a_bad_domain(domain):
    with pytest.raises(InputError, match="up to 232"):
        isolate({DOMAIN_VARIABLE: domain})
