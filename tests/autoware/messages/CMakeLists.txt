cmake_minimum_required(VERSION 3.21)
project(autoware_stand_ins)

# ROS lies in pip's isolated build environment, and the wheel's data folder is the prefix.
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

foreach(area control perception planning vehicle)
  set(package autoware_${area}_msgs)
  add_subdirectory(package ${package})
endforeach()
