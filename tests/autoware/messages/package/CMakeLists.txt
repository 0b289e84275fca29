# Builds the messages in the folder that ${package} names.
project(${package})

set(needed builtin_interfaces geometry_msgs std_msgs unique_identifier_msgs)
foreach(name ament_cmake rosidl_default_generators ${needed})
  find_package(${name} REQUIRED)
endforeach()
configure_file(package.xml.in package.xml)
ament_package_xml(DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

set(folder "${CMAKE_SOURCE_DIR}/${package}")
file(GLOB messages RELATIVE "${folder}" "${folder}/msg/*.msg")
list(TRANSFORM messages PREPEND "${folder}:")
rosidl_generate_interfaces(${package} ${messages} DEPENDENCIES ${needed})

# The ROS wheels export include folders of the machine that built them, which CMake refuses.
get_directory_property(targets IMPORTED_TARGETS)
list(FILTER targets INCLUDE REGEX "__rosidl_generator_py$")
set_target_properties(${targets} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "")
