"""The web site: pages rendered on the server, over the same operations as the JSON API."""
