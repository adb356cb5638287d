"""Image files, such as PNG and JPEG."""
