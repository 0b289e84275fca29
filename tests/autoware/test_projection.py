import numpy as np
import pytest

from drive_stack.datasets.lanelet2.document import read
from drive_stack.errors import InputError
from tests.autoware.lanelet_files import Drawing

UTM, TANGENT = "LocalCartesianUTM", "LocalCartesian"
TOKYO, SYDNEY, BERGEN, SVALBARD = (35.68, 139.65), (-33.87, 151.21), (60.39, 5.32), (78.22, 20.5)


def corner(folder, origin, kind, more="", width_deg=1e-4):
    """Where a lane's corner lands that lies 0.01 degrees north and 0.02 east of the origin."""
    drawing = Drawing()
    drawing.strip(1, 0, 4)
    offsets = [(0, 0), (0, width_deg), (-3e-5, 0), (-3e-5, width_deg)]
    for node, offset in zip(drawing.root.iter("node"), offsets, strict=True):
        lat, lon = np.add(origin, (0.01, 0.02)) + offset
        node.attrib |= {"lat": str(lat), "lon": str(lon)}
        node.find("tag[@k='ele']").set("v", "40")
    projector = f"projector_type: {kind}\nvertical_datum: WGS84\n{more}\n"
    if kind != "MGRS":
        projector += "map_origin:\n  latitude: {}\n  longitude: {}\n  altitude: 500".format(*origin)
    return read(drawing.save(folder, projector)).roadmap.lanes["1"].left_edge[0]


# Computed with Lanelet2's own projectors. The nodes' local_x and local_y must not count.
@pytest.mark.parametrize(
    ("origin", "kind", "expected"),
    [
        (TOKYO, UTM, (1824.988, 1084.490)),
        (TOKYO, TANGENT, (1810.316, 1109.723)),
        (TOKYO, "MGRS", (79659.406, 50380.746)),
        (SYDNEY, UTM, (1831.010, 1141.001)),
        (SYDNEY, TANGENT.lower(), (1850.733, 1109.026)),
        (SYDNEY, "MGRS", (36266.716, 51957.399)),
        (BERGEN, UTM, (1163.116, 1051.169)),
        (SVALBARD, UTM, (348.743, 1154.137)),
    ],
)
def test_projectors_agree_with_lanelet2(tmp_path, origin, kind, expected):
    assert corner(tmp_path, origin, kind) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(("more", "scale"), [("", 1.0), ("scale_factor: 1.0", 1 / 0.9996)])
def test_transverse_mercator_is_utm_in_the_middle_of_a_zone(tmp_path, more, scale):
    origin = (35.0, 141.0)
    expected = scale * corner(tmp_path, origin, UTM)
    assert corner(tmp_path, origin, "TransverseMercator", more) == pytest.approx(expected, abs=1e-3)


def test_a_map_that_mgrs_would_tear_apart_is_refused(tmp_path):
    with pytest.raises(InputError, match="several MGRS squares"):
        corner(tmp_path, TOKYO, "MGRS", "mgrs_grid: 54SUE", width_deg=0.3)


@pytest.mark.parametrize(
    ("projector", "cause"),
    [
        ("projector_type: UTM", "should be 'Local', 'LocalCartesian'"),
        ("projector_type: LocalCartesian", "needs a map_origin"),
        ("projector_type: MGRS", "needs lat and lon"),
        (f"projector_type: {UTM}\nmap_origin: {{latitude: 139, longitude: 35}}", "latitude"),
        ("vertical_datum: WGS84", "projector_type: this key is required"),
    ],
)
def test_a_projector_that_does_not_fit_is_refused(tmp_path, projector, cause):
    drawing = Drawing()
    drawing.strip(1, 0, 50)
    with pytest.raises(InputError, match=cause):
        read(drawing.save(tmp_path, projector))
