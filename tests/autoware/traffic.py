"""Builds the messages that Autoware would publish."""

from autoware_perception_msgs import msg as perception
from autoware_planning_msgs import msg as planning
from geometry_msgs.msg import Point, Point32, Pose, Quaternion
from nav_msgs.msg import Odometry
from scipy.spatial.transform import Rotation

from drive_stack.messages.fields import set_time, stamped
from tests.autoware.lanelet_files import RIGHT_M, ROUTE, place

Label, Lamp, Shape = (
    perception.ObjectClassification,
    perception.TrafficLightElement,
    perception.Shape,
)


def pose(x, y, heading, z=0.0, pitch=0.0, roll=0.0):
    """In ROS, a positive pitch puts the nose down."""
    turned = Rotation.from_euler("ZYX", [heading, pitch, roll]).as_quat().tolist()
    at = Point(x=float(x), y=float(y), z=float(z))
    return Pose(position=at, orientation=Quaternion(**dict(zip("xyzw", turned, strict=True))))


def odometry(time_s, at, speed):
    message = stamped(Odometry(child_frame_id="base_link"), time_s)
    message.pose.pose, message.twist.twist.linear.x = at, float(speed)
    return message


def tracked(number, at, twist=(0.0, 0.0), labels=None, size=(4.5, 1.8), footprint=(), paths=(2,)):
    """`paths` gives the number of poses in each predicted path."""
    found = perception.PredictedObject(existence_probability=0.9)
    found.object_id.uuid[-1] = number
    labels = {Label.CAR: 1.0} if labels is None else labels
    found.classification = [Label(label=label, probability=p) for label, p in labels.items()]
    motion, shape = found.kinematics, found.shape
    motion.initial_pose_with_covariance.pose = at
    linear = motion.initial_twist_with_covariance.twist.linear
    linear.x, linear.y = map(float, twist)
    motion.predicted_paths = [perception.PredictedPath(path=[at] * count) for count in paths]
    shape.type = Shape.POLYGON if len(footprint) else Shape.BOUNDING_BOX
    shape.dimensions.x, shape.dimensions.y = map(float, size)
    shape.footprint.points = [Point32(x=float(x), y=float(y)) for x, y in footprint]
    return found


def objects(time_s, *found):
    return stamped(perception.PredictedObjects(objects=list(found)), time_s)


def lamp(colour, shape=Lamp.CIRCLE, status=Lamp.SOLID_ON):
    return Lamp(color=colour, shape=shape, status=status, confidence=1.0)


def signals(time_s, group_id, *lamps):
    group = perception.TrafficLightGroup(traffic_light_group_id=group_id, elements=list(lamps))
    message = perception.TrafficLightGroupArray(traffic_light_groups=[group])
    set_time(message.stamp, time_s)
    return message


def route(goal_m, lanelets=ROUTE):
    primitives = [planning.LaneletPrimitive(id=id_, primitive_type="lane") for id_ in lanelets]
    segments = [planning.LaneletSegment(preferred_primitive=p, primitives=[p]) for p in primitives]
    goal = pose(*place(goal_m, RIGHT_M))
    return stamped(planning.LaneletRoute(segments=segments, goal_pose=goal), 0.0)
