"""The site: running the chapters, the editions, and what Sphinx adds to the pages."""
