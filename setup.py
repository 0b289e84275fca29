"""The package, for pip and colcon alike. colcon cannot read all of this from pyproject.toml."""

from glob import glob
from pathlib import Path
from xml.etree import ElementTree

from setuptools import find_packages, setup

ROOT = Path(__file__).resolve().parent
MANIFEST = ElementTree.parse(ROOT / "package.xml")

# By path, since a package of this name in an index would not be ours. It brings rclpy with it,
# whose wheels exist for one platform. Where the path is gone, docs/ros.md gives other ways.
MESSAGES = (
    f"drive-stack-msgs @ {(ROOT / 'ros2_ws/src/drive_msgs').as_uri()}"
    " ; sys_platform == 'linux' and platform_machine == 'x86_64'"
)

setup(
    name="drive_stack",
    version=MANIFEST.findtext("version"),
    description=MANIFEST.findtext("description"),
    license=MANIFEST.findtext("license"),
    python_requires=">=3.11",  # ROS 2 Jazzy brings 3.12, and nuplan-devkit runs on 3.11.
    install_requires=[
        "casadi>=3.7",
        "filelock",
        "gguf>=0.19",
        "httpcore2!=2.19.*",  # Under huggingface-hub, it overflows on a very long timeout.
        "huggingface-hub",
        "jinja2",
        "lark>=1.1",
        "llama-cpp-python>=0.3.38",
        "llguidance>=1.9",
        "mcap>=1.6",
        "numpy>=1.26",
        "pillow>=10.4",
        "psutil",
        "pydantic>=2.12",
        "pyproj",
        "pyyaml",
        "requests",
        "rosbags>=0.11.9,<0.12",
        "safetensors",
        "scipy>=1.11",
        "shapely>=2",
        "tqdm",
        "urllib3>=2.7",
    ],
    extras_require={
        "ros": [MESSAGES],
        "ray": ["ray"],
        "train": ["matplotlib", "peft>=0.22", "torch>=2.13", "transformers>=5.27", "trl>=1.21"],
        "dev": [
            "hypothesis",
            "mcap-ros2-support",
            "mypy",
            "playwright",
            "pytest",
            "pytest-xdist",
            "ruff",
            "types-pyyaml",
        ],
    },
    packages=find_packages(include=["drive_stack*", "planners*", "schedulingdsl*"]),
    # The grammar, the built-in scenarios, the adapter, the corpus and the like.
    package_data={"": ["*", "*/*"]},
    exclude_package_data={"": ["*.pyc"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/drive_stack"]),
        ("share/drive_stack", ["package.xml"]),
        ("share/drive_stack/config", sorted(glob("config/*"))),
        ("share/drive_stack/launch", sorted(glob("launch/*.launch.py"))),
    ],
    entry_points={
        "console_scripts": [
            "drive-stack = drive_stack.cli.main:main",
            "bridge_node = drive_stack.ros.bridge:main",
            "cabin_node = drive_stack.ros.dialogue.cabin:main",
            "inner_loop_node = drive_stack.ros.inner_loop:main",
            "live_view_node = drive_stack.ros.view.live_view:main",
            "outer_loop_node = drive_stack.ros.outer_loop:main",
        ]
    },
)
