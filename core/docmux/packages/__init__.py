"""What a plugin implements to add the packages of a language."""
