"""What generated modules need when they run. It uses only the standard library, and is copied beside them."""
