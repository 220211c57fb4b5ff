"""The first-party plugins of gtsolve. They use only what any other plugin can."""
