"""Bounds on the risk of one fitted classifier. ``certify.py`` is the way in."""
