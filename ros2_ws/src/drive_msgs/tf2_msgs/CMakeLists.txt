# Built under pip only. colcon does not look inside a package, and takes ROS's own tf2_msgs.
project(tf2_msgs)

ament_package_xml()
rosidl_generate_interfaces(${PROJECT_NAME} msg/TFMessage.msg DEPENDENCIES geometry_msgs)
mend_imported_targets()
