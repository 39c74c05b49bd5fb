"""What the frameworks' adapters share. Nothing here imports a framework."""
