"""The manual on the site, and what an author downloads."""
