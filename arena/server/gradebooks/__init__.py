"""Puts marks into a gradebook from Moodle, Canvas or Brightspace."""
