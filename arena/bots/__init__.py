"""A bot as files: finding it, reading its manifest, packing it, and making it ready to run."""
