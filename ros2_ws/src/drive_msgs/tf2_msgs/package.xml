<?xml version="1.0"?>
<package format="3">
  <name>tf2_msgs</name>
  <version>0.1.0</version>
  <description>The type of /tf, for the ROS wheels, which lack it.</description>
  <maintainer email="maintainers@example.com">drive_stack maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>rosidl_default_generators</buildtool_depend>
  <depend>geometry_msgs</depend>
  <member_of_group>rosidl_interface_packages</member_of_group>
</package>
