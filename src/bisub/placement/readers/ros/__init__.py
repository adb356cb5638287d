"""ROS occupancy maps."""
