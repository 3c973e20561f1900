"""The checks that a machine makes of its data, its kernel and its loss, before it solves."""
