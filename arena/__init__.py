"""What people use: the SDK, the commands, the API and the web site, and what they store."""
