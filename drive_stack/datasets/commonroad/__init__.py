"""CommonRoad XML, in the 2018b and 2020a formats."""
