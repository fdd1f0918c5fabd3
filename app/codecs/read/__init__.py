"""From a file's bytes to the gray picture that a viewer shows."""
