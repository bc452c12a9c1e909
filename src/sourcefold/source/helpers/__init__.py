"""What the built-in adapters share. Plug-ins may use every name here that has no leading underscore."""
