cmake_minimum_required(VERSION 3.21)
project(drive_msgs)

if(SKBUILD)
  # Under pip, ROS lies in the isolated build environment, and the wheel's data folder is the prefix.
  set(Python3_EXECUTABLE "${Python_EXECUTABLE}")
  execute_process(
    COMMAND "${Python3_EXECUTABLE}" -c
      "import ament_package, pathlib; print(pathlib.Path(ament_package.__file__).parents[4], end='')"
    OUTPUT_VARIABLE ros_prefix
    COMMAND_ERROR_IS_FATAL ANY)
  list(PREPEND CMAKE_PREFIX_PATH "${ros_prefix}")
  set(ENV{AMENT_PREFIX_PATH} "${ros_prefix}")
  set(CMAKE_INSTALL_PREFIX "${SKBUILD_DATA_DIR}" CACHE PATH "" FORCE)
  set(PYTHON_INSTALL_DIR "../platlib" CACHE INTERNAL "")
endif()

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(std_msgs REQUIRED)

# The ROS wheels export include folders of the machine that built them, which CMake refuses.
function(mend_imported_targets)
  get_directory_property(targets IMPORTED_TARGETS)
  list(FILTER targets INCLUDE REGEX "__rosidl_generator_py$")
  foreach(target IN LISTS targets)
    get_target_property(folders ${target} INTERFACE_INCLUDE_DIRECTORIES)
    if(folders)
      list(FILTER folders EXCLUDE REGEX "^/opt/python/")
      set_target_properties(${target} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${folders}")
    endif()
  endforeach()
endfunction()

if(SKBUILD)
  find_package(geometry_msgs REQUIRED)
  add_subdirectory(tf2_msgs)
endif()

file(GLOB interfaces RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS
  msg/*.msg action/*.action)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES builtin_interfaces std_msgs)
mend_imported_targets()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
