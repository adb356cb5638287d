"""What a sensor covers. A new model is one file here, and its name in `registry.py`."""
