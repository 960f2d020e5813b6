"""The settings that an organiser stores. `admin` changes them."""
