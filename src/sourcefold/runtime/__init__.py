"""What the searches of one client share."""
