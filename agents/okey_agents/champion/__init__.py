"""The shipped nets, and the skills and styles in which a value net can play."""
